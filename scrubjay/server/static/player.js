// The stage: a file, a recording, or a stream's newest frame.
import { address, ofVideo } from "./api.js";
import { $, toast } from "./dom.js";
import { noteTime, timeInAddress } from "./route.js";
import { playSegments } from "./segments.js";
import { isStream, state, update, watch } from "./store.js";

const player = $("player");
let loaded = null; // the key of the video on the stage
let stopSegments = null;
let wanted = null; // a seek that came before its video did

export const pausedAt = () => (state.video && !isStream(state.video) && player.paused ? player.currentTime : null);
export const toggle = () => (state.isLive ? null : player.paused ? player.play().catch(() => {}) : player.pause());

export function seek(time, { play = false } = {}) {
  const { video } = state;
  if (!video) return void (wanted = { time, play });
  const at = Math.min(Math.max(time, video.from_s), video.duration_s);
  if (video.state === "live" && at > video.duration_s - 1) return goLive();
  if (isStream(video)) useSegments(at);
  player.currentTime = at;
  update({ isLive: false, time: at });
  noteTime(at);
  if (!play) return;
  player.play().catch(() => {}); // the browser may want a click first
  $("stage").scrollIntoView({ block: "nearest" });
}

export function followAddress() {
  const time = timeInAddress();
  if (state.route.video && time !== null && Math.abs(time - state.time) > 0.2) seek(time);
}

function unload() {
  stopSegments?.();
  stopSegments = null;
  player.removeAttribute("src");
  player.load();
}

function goLive() {
  unload();
  update({ isLive: true, time: state.video.duration_s });
  noteTime(null);
}

function useSegments(from_s) {
  const wasPlaying = !player.paused;
  stopSegments?.();
  stopSegments = playSegments(player, state.video, from_s, (error) => {
    toast(error.message);
    if (isStream(state.video)) goLive();
  });
  if (wasPlaying) player.play().catch(() => {});
}

function load({ video }) {
  if ((video?.key ?? null) !== loaded) {
    unload();
    loaded = video?.key ?? null;
    if (!video) return;
    const { time, play } = wanted ?? { time: timeInAddress() };
    wanted = null;
    if (isStream(video)) update({ isLive: true });
    else if (video.has_playable_sound) player.src = address(ofVideo(video.key, "/media"));
    else useSegments(time ?? 0);
    if (time !== null) seek(time, { play });
  }
  if (video && state.isLive) update({ time: video.duration_s });
}

function drawStage({ video, isLive }) {
  [$("still").hidden, player.hidden] = [!isLive, isLive];
  $("to-live").hidden = isLive || video?.state !== "live";
  if (isLive && video) $("still").src = address(ofVideo(video.key, "/frame"), { at: video.tracks.frames ?? 0 });
}

watch(["video"], load);
watch(["video", "isLive"], drawStage);
player.ontimeupdate = () => state.video && !state.isLive && player.readyState && update({ time: player.currentTime });
player.onended = () => state.video?.state === "live" && goLive();
player.onpause = player.onseeked = () => state.video && !state.isLive && player.readyState && noteTime(player.currentTime);
player.onratechange = () => (player.defaultPlaybackRate = player.playbackRate); // so that it outlasts a change of source
player.onerror = () => state.video && player.getAttribute("src") && (stopSegments ? toast("This moment cannot be played.") : useSegments(state.time));
// With a codec that it lacks, a browser may play the sound alone and report no error.
player.onloadedmetadata = () => state.video?.has_picture && !player.videoWidth && !stopSegments && useSegments(state.time);
$("to-live").onclick = goLive;
