import { $ } from "./dom.js";

export async function request(path, { json, ...options } = {}) {
  if (json) {
    const headers = { "Content-Type": "application/json" };
    options = { method: "POST", headers, body: JSON.stringify(json) };
  }
  const response = await fetch(`api/${path}`, options);
  if (response.status === 401 && !$("signing-in").open) $("signing-in").showModal();
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
    throw new Error(typeof detail === "string" ? detail : detail[0].msg);
  }
  return response;
}

export const get = async (path) => (await request(path)).json();

export async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let held = "";
  for (let part; !(part = await reader.read()).done; ) {
    const whole = (held + part.value).split("\n");
    held = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}

export const signIn = (token) =>
  request("session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });
