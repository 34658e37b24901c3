// One question and its answer, as far as that has come.
import { save } from "./api.js";
import { citationCard, visit } from "./citations.js";
import { button, clock, counted, fill, make, percent } from "./dom.js";

const STATUSES = { quoted: "In the video's own words", unsure: "Not sure", not_found: "Not found" };
const SHOWN_CARDS = 4;

export function drawTurn(turn) {
  const { question, steps, reply, error } = turn;
  const at = typeof reply?.at === "number" && make("span", { className: "quiet" }, ` at ${clock(reply.at)}`);
  const head = [make("p", { className: "question" }, question, at), steps.length > 0 && make("ol", { className: "steps" }, steps.map(drawStep))];
  if (error) return make("div", { className: "turn" }, head, make("p", { className: "error" }, error), make("div", {}, button("Try again", turn.retry)));
  if (!reply) {
    const answer = make("p", { className: "answer waiting" }, turn.text ?? turn.status);
    return make("div", { className: "turn", ariaBusy: "true" }, head, answer, cards(turn.likeliest ?? [], turn, "likeliest"));
  }
  const saving = (kind, suffix) => () => save(`turns/${reply.id}/${kind}`, {}, `answer.${suffix}`);
  return make(
    "div",
    { className: "turn", dataset: { status: reply.status } },
    head,
    STATUSES[reply.status] && make("span", { className: "status" }, STATUSES[reply.status]),
    make("p", { className: `answer ${reply.text.length > 70 ? "long" : ""}` }, sentences(turn)),
    reply.notes.map((note) => make("p", { className: "note" }, note)),
    cards(reply.citations, turn),
    make("footer", {}, trace(reply), reply.citations.length > 0 && [button("Save clip", saving("clip", "mp4")), button("Save page", saving("page", "html"))]),
  );
}

function drawStep({ action, arguments: given, result }) {
  const what = Object.entries(given).map(([name, value]) => `${name} ${value}`);
  return make("li", { title: result }, make("b", {}, action === "answer" ? "asked for its evidence" : action), ` ${what.join(", ")}`);
}

// The text, with the numbers of each sentence's citations after it.
function sentences(turn) {
  const { text, claims, citations } = turn.reply;
  const parts = [];
  let done = 0;
  for (const [i, claim] of claims.entries()) {
    const start = text.indexOf(claim.text, done);
    if (start < 0 || `${claim.citations}` === `${claims[i + 1]?.citations}`) continue; // the next one marks them both
    const link = (place) =>
      make("button", { className: "cite", title: citations[place].clock, ariaLabel: `Citation ${place + 1}`, dataset: { number: place + 1 }, onclick: () => visit(citations[place], turn) });
    parts.push(text.slice(done, (done = start + claim.text.length)), ...claim.citations.slice(0, 8).map(link));
  }
  return [...parts, text.slice(done)];
}

function cards(citations, turn, className = "") {
  const list = make("div", { className: `cards ${className}` });
  const draw = (count) => {
    const own = citations.slice(0, count).map((c, i) => citationCard(c, { turn, isNamed: !turn.video, number: turn.reply && i + 1 }));
    fill(list, [...own, ...(count < citations.length ? [button(`Show all ${citations.length}`, () => draw(Infinity))] : [])]);
  };
  draw(SHOWN_CARDS);
  return citations.length > 0 && list;
}

function trace({ timings, question, typed, usage }) {
  const longest = Math.max(...Object.values(timings));
  const total = Object.values(timings).reduce((sum, seconds) => sum + seconds);
  const nodes = Object.entries(timings).map(([node, seconds]) =>
    make("div", { className: "node" }, node, make("i", { style: { width: percent(seconds / longest) } }), make("span", {}, `${Math.round(1000 * seconds)} ms`)),
  );
  const spent = usage && `${counted(usage.calls, "call")}, ${counted(usage.input_tokens + usage.output_tokens, "token")}`;
  const heading = make("summary", {}, [`${total.toFixed(1)} s`, spent].filter(Boolean).join(" · "));
  return make("details", { className: "quiet" }, heading, question !== typed && make("p", {}, `Read as “${question}”`), nodes);
}
