// Starts the page, and keeps the store in step with the server.
import { get, Unreachable } from "./api.js";
import "./adding.js";
import "./chat.js";
import { $, toast } from "./dom.js";
import "./jobs.js";
import "./keys.js";
import { loadFiles, loadVideos } from "./library.js";
import "./lines.js";
import { followAddress } from "./player.js";
import { read, takeToken } from "./route.js";
import "./search.js";
import { signIn } from "./session.js";
import { refresh, state, watch } from "./store.js";
import "./timeline.js";
import { loadVideo } from "./video.js";
import "./zones.js";

const POLL_MS = 1000;
const IDLE_POLLS = 5; // with nothing changing, the library is read this many times less often
const FOLDER_POLLS = 30;

async function poll(count) {
  const ended = () => state.jobs.map((job) => [job.id, job.state, job.keys.length]).join();
  const before = ended();
  const library = count % IDLE_POLLS === 0 && loadVideos();
  await Promise.all([library, get("jobs").then((jobs) => refresh({ jobs }))]);
  const hasChanged = ended() !== before;
  if (hasChanged && !library) await loadVideos();
  if (hasChanged || count % FOLDER_POLLS === 0) await loadFiles();
  if (["indexing", "live"].includes(state.video?.state)) await loadVideo();
}

function report(error) {
  if (!(error instanceof Unreachable) && state.connection === "ok") toast(error.message);
}

async function arrive() {
  const token = takeToken();
  if (token) await signIn(token).catch(() => {}); // the sign-in screen will ask
  read();
  followAddress();
}

let count = 0;
window.onunhandledrejection = (event) => {
  event.preventDefault();
  report(event.reason);
};
window.onpopstate = arrive;
$("retry").onclick = () => poll(0);
watch(["connection"], () => (count = 0));
await arrive();
for (;;) {
  if (!document.hidden && state.connection !== "refused") await poll(count++).catch(report);
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
