// One video: its player, timeline, chapters and transcript.
import { get } from "./api.js";
import { $, clock, empty, frame, make, nameOf, percent, toast } from "./dom.js";

const CLIP_S = 30;
const LIVE_WINDOW_S = 1800;
const player = $("player");
let shown = null; // the open video, with what has been loaded of it
let tab = "speech";

export const current = () => shown?.video;
const path = (rest = "") => `videos/${encodeURIComponent(shown.video.key)}${rest}`;
const isStream = () => ["live", "stream"].includes(shown.video.state);
const time = (s) => (shown.video.origin ? new Date(1000 * (shown.video.origin + s)).toLocaleTimeString() : clock(s));

export function close() {
  shown = null;
  player.removeAttribute("src");
  player.load();
}

export async function open(video) {
  if (shown?.video.key === video.key) return;
  close();
  shown = { video, speech: [], text: [], evidence: [], citations: [], clipFrom: null, wanted: 0 };
  $("title").textContent = nameOf(video.video);
  $("lines").replaceChildren();
  showStill(isStream());
  if (!isStream()) player.src = `api/${path("/media")}`;
  await refresh();
}

export async function refresh() {
  const own = shown;
  const video = await get(path());
  const from = ["live", "stream"].includes(video.state) ? Math.max(video.from_s, video.duration_s - LIVE_WINDOW_S) : 0;
  if (own !== shown) return;
  const [speech, text] = await Promise.all(["speech", "text"].map((t) => get(path(`/tracks/${t}?from_s=${from}`))));
  if (own !== shown) return;
  const grew = JSON.stringify([speech, text]) !== JSON.stringify([own.speech, own.text]) || !own.video.tracks;
  Object.assign(own, { video, speech, text, from });
  const state = video.state === "complete" ? "" : video.state;
  $("detail").textContent = [video.recorded.slice(0, 10), clock(video.duration_s), state, ...video.notes].filter(Boolean).join(" · ");
  if (!$("still").hidden) $("still").src = `api/${path(`/frame?at=${video.tracks.frames ?? 0}`)}`;
  drawTimeline();
  if (grew) drawLines();
  if (video.state === "complete") summarize();
}

async function summarize() {
  const own = shown;
  own.summarizing ??= get(path("/summary")).then((summary) => {
    own.summary = summary;
    if (own !== shown) return;
    drawTimeline();
    if (tab === "chapters") drawLines();
  });
}

export function seek(seconds) {
  shown.wanted = seconds;
  // A stream has no one file, and a browser cannot play every format: those are cut on demand.
  if (isStream() || shown.unplayable) {
    shown.clipFrom = seconds;
    player.src = `api/${path(`/clip?start_s=${seconds}&end_s=${seconds + CLIP_S}`)}`;
  } else {
    player.currentTime = seconds;
  }
  showStill(false);
  player.play().catch(() => {}); // the browser may want a click first
}

export function mark(evidence, citations) {
  Object.assign(shown, { evidence, citations });
  drawTimeline();
}

function showStill(still) {
  $("still").hidden = !still;
  player.hidden = still;
  $("to-live").hidden = still || shown.video.state !== "live";
  if (still) player.pause();
}

const share = (seconds) => (seconds - (shown.from ?? 0)) / (shown.video.duration_s - (shown.from ?? 0) || 1);

function drawTimeline() {
  const piece = (item, className = "") => {
    const [left, right] = [item.start_s, item.end_s].map((s) => Math.min(Math.max(share(s), 0), 1));
    const title = `${time(item.start_s)} ${item.title ?? item.text}`;
    return make("span", { className, title, dataset: { at: item.start_s }, style: { left: percent(left), width: percent(right - left) } });
  };
  const lane = (name, pieces) => make("div", { className: "lane", dataset: { name } }, ...pieces);
  $("timeline").replaceChildren(
    lane("Chapters", (shown.summary?.chapters ?? []).map((chapter) => piece(chapter))),
    lane("Speech", shown.speech.map((line) => piece(line))),
    lane("Evidence", [...shown.evidence.map((item) => piece(item)), ...shown.citations.map((item) => piece(item, "cited"))]),
    make("div", { id: "playhead" }),
  );
  follow();
}

function drawLines() {
  const row = (item, ...content) =>
    make(
      "button",
      { className: "row", dataset: { start: item.start_s, end: item.end_s }, onclick: () => seek(item.start_s) },
      make("span", { className: "time" }, time(item.start_s)),
      ...content,
    );
  let rows;
  if (tab !== "chapters") {
    rows = shown[tab].map((line) => row(line, line.text.replaceAll("\n", " / ")));
    if (!rows.length) rows = [empty(tab === "speech" ? "No speech so far." : "No text so far.")];
  } else if (shown.summary) {
    rows = shown.summary.chapters.map((chapter) => {
      const adds = !chapter.text.toLowerCase().startsWith(chapter.title.toLowerCase()) || chapter.text.length > chapter.title.length + 1;
      const words = make("div", {}, make("b", {}, chapter.title), adds && make("div", { className: "quiet" }, chapter.text));
      return row(chapter, frame(shown.video.key, chapter.frame_s ?? chapter.start_s), words);
    });
    rows.unshift(make("p", {}, shown.summary.text));
  } else {
    rows = [empty("Working out the chapters…")];
    summarize();
  }
  $("lines").replaceChildren(...rows);
  if (!$("still").hidden) $("lines").scrollTop = $("lines").scrollHeight;
}

function follow() {
  if (!shown || !$("playhead")) return;
  const now = player.hidden ? shown.video.duration_s : (shown.clipFrom ?? 0) + player.currentTime;
  $("playhead").style.left = percent(Math.min(Math.max(share(now), 0), 1));
  for (const row of $("lines").querySelectorAll(".row")) {
    const here = String(row.dataset.start - 0.05 <= now && now < row.dataset.end);
    if (row.ariaCurrent === here) continue;
    row.ariaCurrent = here;
    if (here === "true" && !player.paused && !$("lines").matches(":hover")) $("lines").scrollTo({ top: row.offsetTop - 70 });
  }
}

function cutInstead() {
  shown.unplayable = true;
  shown.clipFrom = shown.wanted;
  player.src = `api/${path(`/clip?start_s=${shown.wanted}&end_s=${shown.wanted + CLIP_S}`)}`;
}

player.ontimeupdate = follow;
player.onerror = () => {
  if (!shown) return;
  if (shown.clipFrom === null) cutInstead();
  else toast("There is no recording of that moment to play.");
};
player.onloadedmetadata = () => {
  // With a codec that it lacks, a browser may play the sound alone and report no error.
  if (shown?.clipFrom === null && !player.videoWidth) {
    const own = shown;
    get(path("/tracks/events")).then((events) => own === shown && events.length && cutInstead());
  }
};
player.onended = () => {
  if (shown?.clipFrom != null && shown.clipFrom + CLIP_S < shown.video.duration_s) seek(shown.clipFrom + CLIP_S);
};
$("to-live").onclick = () => showStill(true);
$("timeline").onclick = ({ target, clientX }) => {
  const { left, width } = $("timeline").getBoundingClientRect();
  const clicked = shown.from + Math.max((clientX - left) / width, 0) * (shown.video.duration_s - shown.from);
  seek(Number(target.dataset.at ?? clicked));
};
for (const button of document.querySelectorAll("[role=tab]")) {
  button.onclick = () => {
    for (const other of button.parentNode.children) other.ariaSelected = String(other === button);
    tab = button.dataset.tab;
    $("lines").scrollTop = 0;
    drawLines();
    follow();
  };
}
