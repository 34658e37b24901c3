// Plays what a browser cannot, or a camera's recording: the server cuts it a few seconds at a
// time, and those are joined on one timeline of the video's true length.
import { ofVideo, request } from "./api.js";

const SEGMENT_S = 8;
const FIRST_SEGMENT_S = 3;
const AHEAD_S = 12;
const KEPT_S = 120; // on each side of the playhead
const JOIN_S = 0.3; // a gap this small is jumped
const OVERLAP_S = 0.05;

const once = (target, name) => new Promise((resume) => target.addEventListener(name, resume, { once: true }));

// A live camera is played as far as it had got when this began. Returns how to stop.
export function playSegments(player, video, from_s, onFailure) {
  const length_s = video.duration_s;
  const source = new (window.MediaSource ?? window.ManagedMediaSource)();
  const stopping = new AbortController();
  const codecs = video.has_picture ? "avc1.42E028, mp4a.40.2" : "mp4a.40.2";
  player.disableRemotePlayback = true;
  player.src = URL.createObjectURL(source);
  player.currentTime = from_s;

  function bufferedUntil(time, mayJump = true) {
    const { buffered } = player;
    for (let i = 0; i < buffered.length; i++) {
      if (buffered.start(i) - JOIN_S > time || time > buffered.end(i)) continue;
      if (mayJump && time < buffered.start(i)) player.currentTime = buffered.start(i);
      return buffered.end(i);
    }
    return null;
  }

  async function feed() {
    await once(source, "sourceopen");
    URL.revokeObjectURL(player.src);
    const buffer = source.addSourceBuffer(`video/mp4; codecs="${codecs}"`);
    const change = (act) => (act(), once(buffer, "updateend"));
    source.duration = length_s;
    let last_s = length_s; // a recording that is being written ends before its stream does
    while (!stopping.signal.aborted) {
      const time = player.readyState ? player.currentTime : from_s;
      const until_s = bufferedUntil(time);
      const isLast = until_s > last_s - JOIN_S;
      if (isLast && source.readyState === "open") source.endOfStream();
      if (isLast || until_s > time + AHEAD_S * player.playbackRate) {
        await new Promise((resume) => setTimeout(resume, 100));
        continue;
      }
      const start_s = Math.max(Math.min((until_s ?? time) - OVERLAP_S, last_s - 0.5), 0);
      const end_s = Math.min(start_s + (until_s === null ? FIRST_SEGMENT_S : SEGMENT_S), length_s);
      const response = await request(ofVideo(video.key, "/clip"), { query: { start_s, end_s, segment: true }, signal: stopping.signal });
      const bytes = await response.arrayBuffer();
      buffer.timestampOffset = start_s;
      await change(() => buffer.appendBuffer(bytes));
      const reached_s = bufferedUntil(start_s + OVERLAP_S, false);
      if (reached_s === null) throw new Error("There is no recording of that moment.");
      if (end_s === length_s || reached_s < start_s + 1) last_s = reached_s;
      if (time > KEPT_S) await change(() => buffer.remove(0, time - KEPT_S));
      if (time + KEPT_S < source.duration) await change(() => buffer.remove(time + KEPT_S, Infinity));
    }
  }

  feed().catch((error) => stopping.signal.aborted || onFailure(error));
  return () => stopping.abort();
}
