// The tabs under the player. The line that is being played is marked, and kept in view.
import { $, empty, fill, frame, make, oneLine, timeIn } from "./dom.js";
import { seek } from "./player.js";
import { isStream, state, update, watch } from "./store.js";

const BLOCK = 100; // rows that the browser lays out together, and only while they are in view
const NONE = { speech: "No speech.", text: "No text on screen.", activity: "Nobody has come or gone, and no alert has fired." };
const list = $("lines");
const tabs = [...document.querySelectorAll("[role=tab]")];
let shown = { items: [], rows: [], current: null, json: "" };

function content(item, tab) {
  const { key } = state.video;
  if (tab === "activity") {
    const words = item.track === "alerts" ? make("b", { className: "alert" }, `Alert: ${item.text}`) : item.text;
    return [frame(key, item.frame_s, { boxes: item.boxes }), words];
  }
  if (tab !== "chapters") return [oneLine(item.text)];
  const adds = item.text.length > item.title.length + 1;
  return [frame(key, item.frame_s ?? item.start_s), make("div", {}, make("b", {}, item.title), adds && make("div", { className: "quiet" }, item.text))];
}

function draw({ video, lines, summary, tab }) {
  const hasActivity = isStream(video) || lines.activity.length > 0;
  if (video && tab === "activity" && !hasActivity) return update({ tab: "speech" });
  for (const own of tabs) Object.assign(own, { ariaSelected: String(own.dataset.tab === tab), tabIndex: own.dataset.tab === tab ? 0 : -1 });
  tabs.at(-1).hidden = !hasActivity;
  const items = !video ? [] : tab === "chapters" ? (summary?.chapters ?? []) : lines[tab];
  const json = JSON.stringify([video?.key, video?.state, tab, items.length, items[0], items.slice(-20), summary?.text]);
  if (json === shown.json) return;
  const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  const row = (item) =>
    make("button", { className: "row", onclick: () => seek(item.start_s, { play: true }) }, make("span", { className: "time" }, timeIn(video, item.start_s)), content(item, tab));
  shown = { items, rows: items.map(row), current: null, json };
  const blocks = [];
  for (let i = 0; i < items.length; i += BLOCK) blocks.push(make("div", { className: "block" }, shown.rows.slice(i, i + BLOCK)));
  const isUnfinished = ["indexing", "partial"].includes(video?.state);
  const none = tab === "chapters" ? (isUnfinished ? "Chapters come when it is indexed." : "Working out the chapters…") : isUnfinished ? "Nothing so far." : NONE[tab];
  const lead = tab === "chapters" && summary ? [make("p", {}, summary.text)] : items.length || !video ? [] : [empty(none)];
  fill(list, [...lead, ...blocks]);
  if (state.isLive && wasAtEnd) list.scrollTop = list.scrollHeight;
  follow(state);
}

function follow({ time, isLive }) {
  const at = isLive ? -1 : shown.items.findLastIndex((item) => item.start_s - 0.05 <= time);
  const row = time < shown.items[at]?.end_s + 1 ? shown.rows[at] : null;
  if (row === shown.current) return;
  if (shown.current) shown.current.ariaCurrent = null;
  shown.current = row;
  if (!row) return;
  row.ariaCurrent = "true";
  if (!list.matches(":hover, :focus-within")) list.scrollTop += row.getBoundingClientRect().top - list.getBoundingClientRect().top - 60;
}

function choose(tab) {
  list.scrollTop = 0;
  update({ tab: tab.dataset.tab });
  tab.focus();
}

let key;
watch(["video"], ({ video }) => {
  if (video && video.key !== key && isStream(video)) update({ tab: "activity" });
  key = video?.key;
});
watch(["video", "lines", "summary", "tab"], draw);
watch(["time"], follow);
for (const tab of tabs) {
  tab.onclick = () => choose(tab);
  tab.onkeydown = ({ key: pressed }) => {
    const offered = tabs.filter((other) => !other.hidden);
    const next = offered[offered.indexOf(tab) + { ArrowLeft: -1, ArrowRight: 1 }[pressed]];
    if (next) choose(next);
  };
}
