// The videos, by folder: those that are indexed, and those that can be.
import { get, ofVideo, request } from "./api.js";
import { $, button, card, clock, counted, empty, fill, frame, make, nameOf } from "./dom.js";
import { index } from "./jobs.js";
import { go } from "./route.js";
import { refresh, state, watch } from "./store.js";

const SCREENFUL = 48;
const STATES = { partial: "partly indexed", stream: "stopped", missing: "file is gone", new: "not indexed" };

// A live camera's length changes at every poll, and the list does not show it.
const steady = (entry) => ({ ...entry, size_bytes: 0, duration_s: entry.state === "live" ? 10 * Math.floor(entry.duration_s / 10) : entry.duration_s });
export const loadVideos = async () => refresh({ videos: (await get("videos")).map(steady) });
export const loadFiles = async () => refresh({ files: await get("files") });

export async function forget({ key, video }) {
  if (!confirm(`Remove all that Scrubjay has stored of ${nameOf(video)}?`)) return;
  await request(ofVideo(key), { method: "DELETE" });
  if (state.route.video === key) go({ video: "" });
  await Promise.all([loadVideos(), loadFiles()]);
}

function folderOf({ video, state: own }) {
  if (["live", "stream"].includes(own)) return "Cameras";
  const root = state.files.folders?.find((folder) => video.startsWith(folder));
  return root ? [nameOf(root), ...video.slice(root.length).split(/[\\/]/).slice(1, -1)].join(" / ") : "Added";
}

function byFolder(entries, draw) {
  const folders = new Map();
  for (const entry of entries.toSorted((a, b) => (a.video < b.video ? -1 : 1))) {
    const name = folderOf(entry);
    folders.set(name, folders.get(name) ?? []).get(name).push(entry);
  }
  return [...folders.keys()].sort().flatMap((name) => [() => make("h3", { className: "name", title: name }, name), ...folders.get(name).map((entry) => () => draw(entry))]);
}

// An empty list gets a screenful at once, and the rest when that has been painted.
function fillSoon(list, makers) {
  const own = (list.latest = makers);
  const all = () => own === list.latest && fill(list, makers.map((draw) => draw()));
  if (list.children.length || makers.length <= SCREENFUL) return all();
  fill(list, makers.slice(0, SCREENFUL).map((draw) => draw()));
  setTimeout(all, 300);
}

function choose(entry) {
  if (entry.state === "new") return index([entry.video]);
  return entry.state === "missing" ? forget(entry) : go({ video: entry.key });
}

const unindexed = () => state.files.files.map((video) => ({ video, state: "new", recorded: "" }));
const status = (entry) => (entry.state === "complete" ? clock(entry.duration_s) : (STATES[entry.state] ?? entry.state));
const hint = (entry) => ({ new: `Index ${entry.video}`, missing: `Forget ${entry.video}` })[entry.state] ?? entry.video;
const poster = (entry) =>
  frame(entry.state === "missing" ? null : entry.key, entry.duration_s * ({ complete: 0.2, live: 1, stream: 1 }[entry.state] ?? 0));

function drawList({ videos }) {
  $("count").textContent = videos?.length ?? "";
  const row = (entry) =>
    make(
      "button",
      { className: "row", title: hint(entry), dataset: { key: entry.key }, ariaCurrent: entry.key === state.route.video ? "true" : null, onclick: () => choose(entry) },
      poster(entry),
      make("div", {}, make("div", { className: "name" }, nameOf(entry.video)), make("div", { className: `quiet ${entry.state}` }, status(entry))),
    );
  fillSoon($("videos"), byFolder(videos ?? [], row));
}

function drawCurrent({ route }) {
  $("everything").ariaCurrent = String(!route.video);
  for (const row of $("videos").querySelectorAll(".row")) row.ariaCurrent = row.dataset.key === route.video ? "true" : null;
}

function drawOverview({ videos, route, files }) {
  if (route.query || route.video || !videos) return void ($("moments").latest = null);
  const { since, until } = route;
  const isInside = ({ recorded }) => !(since || until) || (recorded && since <= recorded.slice(0, 10) && recorded.slice(0, 10) <= (until || "9"));
  const all = [...videos, ...unindexed()];
  const tile = (entry) =>
    card({ picture: poster(entry), label: status(entry), detail: entry.recorded.slice(0, 10), text: nameOf(entry.video), title: hint(entry), onclick: () => choose(entry) });
  const cards = byFolder(all.filter(isInside), tile);
  const none = all.length
    ? empty("No video was recorded between those dates.", button("Show all dates", () => go({ since: "", until: "" })))
    : empty(files.folders?.length ? "These folders have no videos. Add one, or drop a file on the page." : "No videos here yet. Add one, or drop a file on the page.");
  $("overview-title").textContent = "All videos";
  fillSoon($("moments"), cards.length ? cards : [() => none]);
}

function drawIndexAll({ videos, files, jobs, route }) {
  const partial = (videos ?? []).filter((entry) => entry.state === "partial").map((entry) => entry.video);
  const count = files.total + partial.length;
  $("index-all").hidden = !count || Boolean(route.query) || jobs.some((job) => ["waiting", "running"].includes(job.state));
  $("index-all").textContent = `Index ${counted(count, "video")}`;
  $("index-all").onclick = () => index(files.total > files.files.length ? files.folders : [...files.files, ...partial]);
}

watch(["videos", "files"], drawList);
watch(["route"], drawCurrent);
watch(["videos", "files", "route"], drawOverview);
watch(["videos", "files", "jobs", "route"], drawIndexAll);
$("everything").onclick = () => go({ video: "", query: "" });
