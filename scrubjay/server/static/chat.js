// Questions and their answers. Each video, and the library as a whole, has its own conversation.
import { lines, request } from "./api.js";
import { $, empty, make, percent } from "./dom.js";

const conversations = new Map();
let shown;

export function show(video) {
  const name = video?.video ?? "";
  if (!conversations.has(name)) {
    const thread = crypto.getRandomValues(new Uint32Array(4)).join("-");
    conversations.set(name, { video: name || null, thread, turns: [] });
  }
  shown = conversations.get(name);
  $("ask").question.placeholder = video ? "Ask about this video" : "Ask across all videos";
  const hint = empty("Ask what was said, written or shown. Each answer cites its moments, and you can follow up on it.");
  $("turns").replaceChildren(...(shown.turns.length ? shown.turns : [hint]));
}

export async function ask(question, filters, citationCard, onReply) {
  const own = shown;
  const answer = make("p", { className: "answer waiting" }, "…");
  const turn = make("div", { className: "turn" }, make("p", { className: "question" }, question), answer);
  const likeliest = make("div", { className: "cards likeliest" }); // something to play while the answer is worked out
  own.turns.push(turn);
  $("turns").replaceChildren(...own.turns);
  const reveal = () => own === shown && ($("turns").scrollTop = $("turns").scrollHeight);
  turn.addEventListener("load", () => turn === own.turns.at(-1) && reveal(), true); // of its frames
  reveal();
  try {
    const json = { question, video: own.video, thread: own.thread, ...(own.video ? {} : filters) };
    let written = "";
    for await (const { progress, citations, text, reply, error } of lines(await request("ask/stream", { json }))) {
      if (error) throw new Error(error);
      if (progress) answer.textContent = `Indexing first: ${Math.round((100 * progress[0]) / (progress[1] || Infinity))}%`;
      if (citations) {
        likeliest.replaceChildren(...citations.map((c) => citationCard(c, { citations, evidence: [] }, !own.video)));
        turn.append(likeliest);
      }
      if (text) answer.textContent = written += text;
      if (reply) {
        answer.textContent = reply.text;
        answer.className = `answer ${reply.found ? "" : "unsure"} ${reply.text.length > 70 ? "long" : ""}`;
        turn.append(
          ...reply.notes.map((note) => make("p", { className: "note" }, note)),
          make("div", { className: "cards" }, ...reply.citations.map((c) => citationCard(c, reply, !own.video))),
          trace(reply, question),
        );
        onReply(reply);
        return reveal();
      }
    }
    throw new Error("The server stopped before it answered.");
  } catch (error) {
    Object.assign(answer, { className: "error", textContent: error.message });
  } finally {
    likeliest.remove();
  }
}

function trace({ timings, question }, typed) {
  const longest = Math.max(...Object.values(timings));
  const total = Object.values(timings).reduce((sum, seconds) => sum + seconds);
  const nodes = Object.entries(timings).map(([node, seconds]) =>
    make(
      "div",
      { className: "node" },
      node,
      make("i", { style: { width: percent(seconds / longest) } }),
      make("span", {}, `${Math.round(1000 * seconds)} ms`),
    ),
  );
  const understood = question === typed ? "" : ` · read as “${question}”`;
  const heading = make("summary", {}, `${total.toFixed(2)} s in ${nodes.length} nodes${understood}`);
  return make("details", { className: "quiet" }, heading, ...nodes);
}
