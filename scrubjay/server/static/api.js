import { update } from "./store.js";

export class Unreachable extends Error {
  message = "The server cannot be reached.";
}

export const address = (path, query = {}) => `api/${path}${Object.keys(query).length ? "?" : ""}${new URLSearchParams(query)}`;
export const ofVideo = (key, rest = "") => `videos/${encodeURIComponent(key)}${rest}`;
export const explain = ({ detail }) => (typeof detail === "string" ? detail : detail[0].msg);

export async function request(path, { json, query, ...options } = {}) {
  if (json) Object.assign(options, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(json) });
  const response = await fetch(address(path, query), options).catch((error) => {
    if (options.signal?.aborted) throw error;
    update({ connection: "lost" });
    throw new Unreachable();
  });
  update({ connection: response.status === 401 ? "refused" : "ok" });
  if (!response.ok) throw new Error(explain(await response.json().catch(() => ({ detail: response.statusText }))));
  return response;
}

export const get = async (path, query) => (await request(path, { query })).json();

export async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let held = "";
  for (let part; !(part = await reader.read()).done; ) {
    const whole = (held + part.value).split("\n");
    held = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}

// Fetched first, so that a refusal is shown as its words and not saved as a file.
export async function save(path, query, name) {
  const href = URL.createObjectURL(await (await request(path, { query })).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
