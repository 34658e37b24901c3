// Asking. Each video, and the library as a whole, has one conversation, which the server keeps.
import { get, lines, request } from "./api.js";
import { mark } from "./citations.js";
import { $, empty, make, onSubmit } from "./dom.js";
import { pausedAt } from "./player.js";
import { dates, entryOf, state, update, watch } from "./store.js";
import { drawTurn } from "./turn.js";

const queues = new Map(); // by thread: a follow-up is sent once the turn before it has its answer
const drawn = new WeakMap(); // by turn, which is replaced whenever it changes
let count = 0;

const asked = () => (state.asksAll ? undefined : entryOf(state.route.video));
const threadOf = (entry) => `page-${entry?.key ?? "all"}`;
const setTurns = (thread, turns) => update({ threads: { ...state.threads, [thread]: turns } });

async function load({ videos }) {
  const [entry, thread] = [asked(), threadOf(asked())];
  if (!videos || queues.has(thread)) return;
  const loading = get(`threads/${encodeURIComponent(thread)}`).then((replies) => {
    const stored = replies.map((reply) => ({ id: count++, video: entry?.video, question: reply.typed, steps: reply.steps, reply }));
    setTurns(thread, [...stored, ...(state.threads[thread] ?? []).filter((turn) => !turn.reply)]);
  });
  queues.set(thread, loading.catch(() => queues.delete(thread)));
}

function ask(question, entry = asked()) {
  const thread = threadOf(entry);
  const json = { question, thread, ...(entry ? { video: entry.video, playhead: pausedAt() } : dates()) };
  let turn = { id: count++, video: entry?.video, question, steps: [], status: "Waiting…" };
  const change = (changes) => {
    turn = { ...turn, ...changes };
    setTurns(thread, (state.threads[thread] ?? []).map((other) => (other.id === turn.id ? turn : other)));
  };
  const retry = () => {
    setTurns(thread, state.threads[thread].filter((other) => other.id !== turn.id));
    ask(question, entry);
  };
  async function send() {
    change({ status: "Looking…" });
    for await (const { progress, citations, step, text, reply, error } of lines(await request("ask/stream", { json }))) {
      if (error) throw new Error(error);
      if (progress) change({ status: `Indexing first: ${Math.round((100 * progress[0]) / (progress[1] || Infinity))}%` });
      if (citations) change({ likeliest: citations, status: "Reading…" });
      if (step) change({ steps: [...turn.steps, step] });
      if (text) change({ text: (turn.text ?? "") + text });
      if (!reply) continue;
      change({ reply, steps: reply.steps });
      return state.video && reply.citations.some(({ video }) => video === state.video.video) && mark(state.video.video, reply, turn);
    }
    throw new Error("The server stopped before it answered.");
  }
  update({ pinned: null });
  setTurns(thread, [...(state.threads[thread] ?? []), turn]);
  const fail = (error) => change({ error: error instanceof TypeError ? "The connection was lost." : error.message, retry });
  queues.set(thread, (queues.get(thread) ?? Promise.resolve()).then(send).catch(fail));
}

function draw({ route, threads, pinned, asksAll }) {
  const [entry, list] = [asked(), $("turns")];
  $("ask").question.placeholder = entry ? "Ask about this video" : "Ask across all videos";
  $("scope").hidden = !route.video;
  for (const choice of $("scope").children) choice.ariaPressed = String((choice.value === "all") === asksAll);
  const turns = threads[threadOf(entry)] ?? [];
  $("clear").hidden = !turns.length;
  const elements = [...turns, ...(entry && pinned ? [pinned] : [])].map((turn) => drawn.get(turn) ?? drawn.set(turn, drawTurn(turn)).get(turn));
  if (entry && pinned) elements.splice(-1, 0, make("h3", {}, "From all videos"));
  if (elements.length && elements.length === list.children.length && elements.every((own, i) => own === list.children[i])) return;
  const hint = empty("Ask what was said, written or shown. Each answer cites its moments, and you can follow up on it.");
  const focused = list.contains(document.activeElement) && document.activeElement;
  list.replaceChildren(...(elements.length ? elements : [hint]));
  if (focused) focused.focus({ preventScroll: true });
  list.scrollTop += list.lastElementChild.getBoundingClientRect().top - list.getBoundingClientRect().top;
}

// The server drops the turns that quote a video which is forgotten, so they are read again.
let keys = [];
watch(["videos"], ({ videos }) => {
  const present = new Set(videos.map((entry) => entry.key));
  if (keys.some((key) => !present.has(key))) {
    queues.clear();
    update({ threads: {}, pinned: null });
  }
  keys = [...present];
});
watch(["route", "videos", "asksAll"], load);
watch(["route", "videos", "asksAll", "threads", "pinned"], draw);
onSubmit($("ask"), (form) => {
  ask(form.question.value);
  form.reset();
});
$("scope").onclick = ({ target }) => target.value && update({ asksAll: target.value === "all" });
$("clear").onclick = async () => {
  const thread = threadOf(asked());
  await request(`threads/${encodeURIComponent(thread)}`, { method: "DELETE" });
  setTurns(thread, state.threads[thread].filter((turn) => !turn.reply && !turn.error));
};
