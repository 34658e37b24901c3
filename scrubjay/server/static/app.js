// The library, and the wiring between the parts of the page.
import { showJobs } from "./adding.js";
import { get, request, signIn } from "./api.js";
import * as chat from "./chat.js";
import { $, card, clock, empty, frame, make, nameOf, toast } from "./dom.js";
import * as viewer from "./viewer.js";

const POLL_MS = 1000;
const IDLE_POLLS = 5; // with nothing changing, the library is read this many times less often
let videos = [];
let drawn = "";
let searching = false;

const filters = () => Object.fromEntries(["since", "until"].map((id) => [id, $(id).value]).filter(([, day]) => day));
const poster = ({ state, duration_s }) => duration_s * ({ complete: 0.2, live: 1, stream: 1 }[state] ?? 0);

async function open(video, { keepChat = false } = {}) {
  $("overview").hidden = Boolean(video);
  $("viewer").hidden = !video;
  if (!keepChat) chat.show(video);
  const opening = video ? viewer.open(video) : viewer.close();
  drawLibrary();
  await opening;
}

function drawLibrary() {
  const openKey = viewer.current()?.key;
  const described = JSON.stringify([videos.map((v) => [v.key, v.video, v.state]), openKey, searching, filters()]);
  if (described === drawn) return;
  drawn = described;
  $("count").textContent = videos.length;
  $("everything").ariaCurrent = String(!openKey);
  $("videos").replaceChildren(
    ...videos.map((video) => {
      const state = video.state === "complete" ? clock(video.duration_s) : video.state;
      const words = make(
        "div",
        {},
        make("div", { className: "name" }, nameOf(video.video)),
        make("div", { className: `quiet ${video.state}` }, state),
      );
      const own = { className: "row", title: video.video, ariaCurrent: String(video.key === openKey), onclick: () => open(video) };
      return make("button", own, frame(video.key, poster(video)), words);
    }),
  );
  if (searching) return;
  const { since = "", until = "9" } = filters();
  const cards = videos
    .filter(({ recorded }) => since <= recorded.slice(0, 10) && recorded.slice(0, 10) <= until)
    .map((video) =>
      card({
        key: video.key, seconds: poster(video), label: clock(video.duration_s),
        detail: video.recorded.slice(0, 10), text: nameOf(video.video), onclick: () => open(video),
      }),
    );
  $("overview-title").textContent = "All videos";
  $("moments").replaceChildren(...(cards.length ? cards : [empty("No videos here yet. Add one, or drop a file on the page.")]));
}

function markOn(video, reply) {
  const own = reply.citations.filter((citation) => citation.video === video.video);
  const only = own.length === reply.citations.length; // the evidence is of the last video asked
  viewer.mark(only ? reply.evidence : [], own);
}

function citationCard(citation, reply, named) {
  const video = videos.find((entry) => entry.video === citation.video);
  const { start_s, end_s, frame_s, boxes } = citation;
  return card({
    key: video?.key, boxes, text: citation.text, label: citation.clock,
    seconds: frame_s ?? (boxes.length ? start_s + 0.01 : (start_s + end_s) / 2),
    detail: named ? `${citation.track} · ${nameOf(citation.video)}` : citation.track,
    onclick: async () => {
      await open(video, { keepChat: Boolean(reply) });
      markOn(video, reply ?? { citations: [citation], evidence: [] });
      viewer.seek(start_s);
    },
  });
}

async function search() {
  const query = $("search").query.value.trim();
  searching = Boolean(query);
  await open(null);
  if (!searching) return;
  $("overview-title").textContent = `Moments for “${query}”`;
  $("moments").replaceChildren(empty("Searching…"));
  const cards = await get(`search?${new URLSearchParams({ query, limit: 12, ...filters() })}`).then(
    (found) => (found.length ? found.map((citation) => citationCard(citation, null, true)) : [empty("Nothing matches.")]),
    (error) => [empty(error.message)],
  );
  if (query === $("search").query.value.trim()) $("moments").replaceChildren(...cards);
}

async function update(everything) {
  const jobs = await get("jobs");
  const ready = showJobs(jobs);
  const changing = ["indexing", "live"].includes(viewer.current()?.state);
  if (!(everything || ready || changing || jobs.some((job) => job.state === "running"))) return;
  videos = await get("videos");
  const before = viewer.current();
  const now = videos.find((video) => video.key === before?.key);
  if (before && !now) await open(null);
  else if (now && (changing || now.state !== before.state)) await viewer.refresh();
  if (ready && !viewer.current()) await open(videos.find((video) => video.key === ready));
  drawLibrary();
}

function onSubmit(id, act) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    act(event.target);
  };
}

onSubmit("search", search);
onSubmit("ask", (form) => {
  const onReply = (reply) => viewer.current() && markOn(viewer.current(), reply);
  chat.ask(form.question.value, filters(), citationCard, onReply);
  form.reset();
});
onSubmit("token", (form) => signIn(form.token.value).then(() => location.reload()));
$("since").onchange = $("until").onchange = search;
$("everything").onclick = () => {
  $("search").reset();
  search();
};
$("forget").onclick = async () => {
  const { key, video } = viewer.current();
  if (!confirm(`Remove all that Scrubjay has stored of ${nameOf(video)}?`)) return;
  await request(`videos/${encodeURIComponent(key)}`, { method: "DELETE" });
  await update(true);
};
window.onunhandledrejection = ({ reason }) => toast(reason.message);

const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (token) {
  history.replaceState(null, "", location.pathname);
  await signIn(token).catch(() => {});
}
chat.show(null);
for (let polls = 0; ; polls++) {
  if (!document.hidden && !$("signing-in").open) await update(polls % IDLE_POLLS === 0).catch((error) => toast(error.message));
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
