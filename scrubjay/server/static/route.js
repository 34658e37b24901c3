// The address holds the video, the time and the search, so reload, Back and a copied link work.
import { refresh, state, update } from "./store.js";

const NAMES = { video: "video", query: "q", since: "since", until: "until" };
const fields = () => new URLSearchParams(location.hash.slice(1));

export const timeInAddress = () => (fields().has("t") ? Math.max(Number(fields().get("t")) || 0, 0) : null);

function write(how, route, time) {
  const kept = Object.entries(NAMES).filter(([name]) => route[name]);
  const all = [...kept.map(([name, short]) => [short, route[name]]), ...(time == null ? [] : [["t", Number(time.toFixed(1))]])];
  const hash = all.length ? `#${new URLSearchParams(all)}` : "";
  if (hash !== location.hash) history[how](null, "", location.pathname + hash);
}

export function go(changes, time = null) {
  write("pushState", { ...state.route, ...changes }, time);
  read();
}

export const noteTime = (time) => write("replaceState", state.route, time);

export function read() {
  const route = Object.fromEntries(Object.entries(NAMES).map(([name, short]) => [name, fields().get(short) ?? ""]));
  if (route.video !== state.route.video) update({ asksAll: false, pinned: null });
  refresh({ route });
}

// The token is taken out at once, so that it is in no bookmark or copied link.
export function takeToken() {
  const rest = fields();
  const token = rest.get("token");
  rest.delete("token");
  if (token) history.replaceState(null, "", location.pathname + (rest.size ? `#${rest}` : ""));
  return token;
}
