// What is being sent and indexed. It takes a corner of the list, and never the screen.
import { get, request } from "./api.js";
import { $, button, counted, make } from "./dom.js";
import { refresh, watch } from "./store.js";

const reload = async () => refresh({ jobs: await get("jobs") });
const act = (job, verb) => () => request(`jobs/${job.id}${verb ? `/${verb}` : ""}`, { method: verb ? "POST" : "DELETE" }).then(reload);
const drawn = new Map(); // rows by job, so that a button is not replaced under the pointer
let unfolded = false;

export const index = (video) => request("videos", { json: { video } }).then(reload);

function row(id, kind, { label, share, error }, ...controls) {
  if (drawn.get(id)?.dataset.kind !== kind) {
    const heading = make("div", { className: "heading" }, make("span", { className: "name" }), controls);
    drawn.set(id, make("div", { className: "job", dataset: { kind } }, heading, share != null && make("progress"), error && make("p", { className: "error" }, error)));
  }
  const own = drawn.get(id);
  Object.assign(own.querySelector(".name"), { textContent: label, title: label });
  if (share) own.querySelector("progress").value = share;
  return own;
}

function jobRow(job) {
  const { id, state, name } = job;
  if (state === "running") return row(id, state, { label: job.label || name, share: job.share }, button("Cancel", act(job, "cancel")));
  if (state === "waiting") return row(id, state, { label: `Waiting: ${name}` }, button("Cancel", act(job, "cancel")));
  const words = { label: `${state === "failed" ? "Failed" : "Cancelled"}: ${name}`, error: job.errors.join("\n") };
  return row(id, state, words, button("Retry", act(job, "retry")), button("Dismiss", act(job)));
}

function uploadRow(upload) {
  const { id, name, share, error, dismiss } = upload;
  if (error) return row(id, "failed", { label: `Not sent: ${name}`, error }, button("Dismiss", dismiss));
  return row(id, "sending", { label: `Sending ${name}`, share }, button("Cancel", dismiss));
}

function draw(state) {
  const of = (...states) => state.jobs.filter((job) => states.includes(job.state));
  const waiting = of("waiting");
  const unfold = () => draw(state, (unfolded = true));
  const queue = unfolded || waiting.length < 3 ? waiting.map(jobRow) : [row("queue", "queue", { label: `${counted(waiting.length, "job")} waiting` }, button("Show", unfold))];
  const rows = [...state.uploads.map(uploadRow), ...of("running", "failed", "cancelled").map(jobRow), ...queue];
  unfolded &&= waiting.length > 0;
  for (const [id, own] of drawn) if (!rows.includes(own)) drawn.delete(id);
  if (rows.length !== $("jobs").children.length || rows.some((own, i) => own !== $("jobs").children[i])) $("jobs").replaceChildren(...rows);
}

watch(["jobs", "uploads"], draw);
