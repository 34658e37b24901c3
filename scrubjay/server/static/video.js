// The open video: loading what is known of it, and its heading.
import { get, ofVideo, save } from "./api.js";
import { $, clock, nameOf, onSubmit, stemOf, timeIn } from "./dom.js";
import { index } from "./jobs.js";
import { forget } from "./library.js";
import { go } from "./route.js";
import { entryOf, isStream, refresh, state, update, watch } from "./store.js";

const LIVE_WINDOW_S = 1800; // of a stream's timeline, unless an earlier moment is visited
const CHAPTERS_STALE_S = 20;
const CLIP_S = 30;
let opened = "";
let summarized = null; // how far the chapters reach, and whether they are being worked out

export async function loadVideo() {
  const key = opened;
  const video = await get(ofVideo(key));
  const recent = Math.max(video.from_s, video.duration_s - LIVE_WINDOW_S);
  const visited = state.isLive || !state.time ? recent : Math.max(video.from_s, state.time - 60);
  video.start_s = isStream(video) ? 60 * Math.floor(Math.min(recent, visited) / 60) : 0;
  if (key !== opened) return;
  refresh({ video });
  const from_s = video.start_s;
  const [speech, text, activity] = await Promise.all([
    get(ofVideo(key, "/tracks/speech"), { from_s }),
    get(ofVideo(key, "/tracks/text"), { from_s, whole: true }),
    isStream(video) || "sightings" in video.tracks ? get(ofVideo(key, "/activity"), { from_s }) : [],
  ]);
  if (key !== opened) return;
  refresh({ lines: { speech, text, activity } });
  summarize();
}

// A finished file's chapters are on its timeline. Those of one that grows wait for their tab.
async function summarize() {
  const { video, tab } = state;
  if (!video || !(video.state === "complete" || (tab === "chapters" && isStream(video)))) return;
  if (summarized && (summarized.isBusy || video.duration_s - summarized.until_s < CHAPTERS_STALE_S)) return;
  const own = (summarized = { until_s: video.duration_s, isBusy: true });
  const summary = await get(ofVideo(video.key, "/summary")).catch((error) => ({ text: error.message, chapters: [] }));
  own.isBusy = false;
  if (own === summarized) update({ summary });
}

function open({ route }) {
  $("overview").hidden = Boolean(route.video);
  $("viewer").hidden = !route.video;
  if (route.video === opened) return;
  [opened, summarized] = [route.video, null];
  update({ video: null, summary: null, lines: { speech: [], text: [], activity: [] }, time: 0, isLive: false });
  if (opened) loadVideo().catch((error) => ($("detail").textContent = error.message));
}

function followLibrary({ video }) {
  const entry = entryOf(opened);
  if (video && (!entry || entry.state === "missing")) go({ video: "" });
  else if (entry && entry.state !== video?.state && entry.state !== "missing") loadVideo();
}

function drawHeading({ video }) {
  $("title").textContent = video ? nameOf(video.video) : "";
  document.title = video ? `${nameOf(video.video)} · Scrubjay` : "Scrubjay";
  const length = video && !isStream(video) && [video.recorded.slice(0, 10), clock(video.duration_s)];
  $("detail").textContent = video ? [length, video.state !== "complete" && video.state, video.notes].flat().filter(Boolean).join(" · ") : "";
  $("finish").hidden = video?.state !== "partial";
  $("forget").hidden = !video || video.state === "live";
  $("saving-open").hidden = !video;
}

function secondsIn(text) {
  const { video } = state;
  const seconds = text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  if (!video.origin) return seconds;
  const midnight = new Date(1000 * (video.origin + state.time)).setHours(0, 0, 0, 0) / 1000;
  return Math.max(midnight + seconds - video.origin, 0);
}

watch(["route"], open);
watch(["videos"], followLibrary);
watch(["video"], drawHeading);
watch(["tab"], summarize);
$("forget").onclick = () => forget(state.video);
$("finish").onclick = () => index([state.video.video]);
$("saving-open").onclick = () => {
  const { video, time, isLive } = state;
  const start_s = Math.max(isLive ? time - CLIP_S : time, 0);
  [$("clip").start.value, $("clip").end.value] = [start_s, Math.min(start_s + CLIP_S, Math.ceil(video.duration_s))].map((s) => timeIn(video, s));
  $("save-error").textContent = "";
  $("saving").showModal();
};
const saving = (...what) => save(...what).then(() => $("saving").close(), (error) => ($("save-error").textContent = error.message));
onSubmit($("clip"), (form) => {
  const span = { start_s: secondsIn(form.start.value), end_s: secondsIn(form.end.value) };
  saving(ofVideo(opened, "/clip"), span, `${stemOf(state.video.video)} ${form.start.value.replaceAll(":", ".")}.mp4`);
});
onSubmit($("transcript"), ({ track, kind }) =>
  saving(ofVideo(opened, "/transcript"), { track: track.value, form: kind.value }, `${stemOf(state.video.video)}.${kind.value}`),
);
