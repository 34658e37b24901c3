// Keys that go straight to each part of the page.
import { $ } from "./dom.js";
import { seek, toggle } from "./player.js";
import { state } from "./store.js";

const enter = (...ids) => ids.map((id) => $(id).querySelector("[tabindex='0']")).find((item) => item?.checkVisibility())?.focus();
const KEYS = {
  "/": () => $("search").query.select(),
  a: () => $("ask").question.focus(),
  v: () => enter("videos", "moments"),
  t: () => enter("lines", "moments"),
  c: () => [...$("turns").querySelectorAll(".card[tabindex='0']")].at(-1)?.focus(),
  k: toggle,
  j: () => state.video && seek(state.time - 10),
  l: () => state.video && seek(state.time + 10),
  "?": () => $("keys").showModal(),
};

document.onkeydown = (event) => {
  const isTyping = event.target.matches("input, select");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]") || !(event.key in KEYS)) return;
  event.preventDefault();
  KEYS[event.key]();
};
$("keys-open").onclick = KEYS["?"];
for (const close of document.querySelectorAll("dialog .close")) close.onclick = () => close.closest("dialog").close();
