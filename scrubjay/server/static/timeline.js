// The open video from end to end: chapters, speech, what came and went, and an answer's moments.
import { $, make, percent, timeIn } from "./dom.js";
import { seek } from "./player.js";
import { state, watch } from "./store.js";

const STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400];
const LABEL_PIXELS = 84;
const FINEST = 1 / 400; // of the width; speech with smaller pauses is drawn as one piece
const timeline = $("timeline");

const length = ({ start_s, duration_s }) => duration_s - start_s || 1;
const share = (seconds) => Math.min(Math.max((seconds - state.video.start_s) / length(state.video), 0), 1);

function piece(item, className = "") {
  const [left, right] = [item.start_s, item.end_s].map(share);
  const title = `${timeIn(state.video, item.start_s)} ${item.title ?? item.text ?? ""}`;
  return make("span", { className, title, style: { left: percent(left), width: percent(right - left) } });
}

function joined(lines) {
  const runs = [];
  for (const { start_s, end_s } of lines) {
    if (runs.length && share(start_s) - share(runs.at(-1).end_s) < FINEST) runs.at(-1).end_s = end_s;
    else runs.push({ start_s, end_s });
  }
  return runs;
}

function labels(video) {
  const step = STEPS_S.find((seconds) => (seconds / length(video)) * timeline.clientWidth >= LABEL_PIXELS) ?? STEPS_S.at(-1);
  const offset = video.origin ?? 0; // a camera's labels fall on round times of day
  const found = [];
  for (let time = Math.ceil((video.start_s + offset) / step) * step - offset; share(time) < 0.93; time += step) {
    found.push(make("span", { style: { left: percent(share(time)) } }, timeIn(video, time + 0.001)));
  }
  return make("div", { className: "labels" }, found);
}

function draw({ video, lines, summary, marks }) {
  if (!video) return timeline.replaceChildren();
  const own = marks?.video === video.video ? marks : { evidence: [], citations: [] };
  const lane = (name, pieces, isKept = true) => isKept && make("div", { className: "lane", dataset: { name } }, pieces);
  const lanes = [
    lane("Chapters", (summary?.chapters ?? []).map((chapter) => piece(chapter))),
    lane("Speech", joined(lines.speech).map((run) => piece(run))),
    lane("Activity", lines.activity.map((item) => piece(item, item.track)), lines.activity.length > 0),
    lane("Evidence", [...own.evidence.map((item) => piece(item)), ...own.citations.map((item) => piece(item, "cited"))]),
  ];
  timeline.replaceChildren(...lanes.filter(Boolean), labels(video), make("div", { id: "playhead" }));
  Object.assign(timeline, { ariaValueMin: video.start_s, ariaValueMax: video.duration_s });
  follow(state);
}

function follow({ video, time }) {
  if (!video || !$("playhead")) return;
  $("playhead").style.left = percent(share(time));
  Object.assign(timeline, { ariaValueNow: time, ariaValueText: timeIn(video, time) });
}

watch(["video", "lines", "summary", "marks"], draw);
watch(["time"], follow);
window.addEventListener("resize", () => draw(state));
timeline.onclick = ({ clientX }) => {
  const { left, width } = timeline.getBoundingClientRect();
  if (state.video) seek(state.video.start_s + Math.max((clientX - left) / width, 0) * length(state.video), { play: state.isLive });
};
timeline.onkeydown = (event) => {
  const moves = { ArrowLeft: -5, ArrowRight: 5, PageDown: -60, PageUp: 60, Home: -Infinity, End: Infinity };
  if (!(event.key in moves)) return;
  event.preventDefault();
  seek(state.time + moves[event.key]);
};
