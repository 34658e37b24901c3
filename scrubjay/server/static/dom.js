// Elements are built from nodes and text, never from markup: a video's words stay words.
import { address, ofVideo } from "./api.js";

export const $ = (id) => document.getElementById(id);

export function make(tag, { style, dataset, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.style, style);
  Object.assign(element.dataset, dataset);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const button = (text, onclick, className = "small") => make("button", { type: "button", className, onclick }, text);
export const empty = (text, ...more) => make("div", { className: "empty" }, make("p", {}, text), ...more);
export const percent = (share) => `${100 * share}%`;
export const nameOf = (video) => video.split(/[\\/]/).pop();
export const stemOf = (video) => nameOf(video).replace(/\.\w+$/, "");
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const oneLine = (text) => text.replaceAll("\n", " / ");

export function clock(seconds) {
  const [h, m, s] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (n) => String(n).padStart(2, "0");
  return h ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}

// A position in a file, or a camera's time of day.
export const timeIn = (video, seconds) =>
  video.origin ? new Date(1000 * (video.origin + seconds)).toTimeString().slice(0, 8) : clock(seconds);

export function frame(key, at, { exact = false, boxes = [] } = {}) {
  const image = make("img", { loading: "lazy", alt: "" });
  image.src = key ? address(ofVideo(key, "/frame"), { at, ...(exact && { exact }) }) : "icon.svg";
  image.onerror = () => Object.assign(image, { onerror: null, src: "icon.svg", className: "blank" }); // sound alone, or not yet indexed
  const outlines = boxes.map(([title, left, top, right, bottom]) =>
    make("span", { className: "box", title, style: { inset: [top, 1 - right, 1 - bottom, left].map(percent).join(" ") } }),
  );
  return make("figure", {}, image, outlines);
}

export function card({ picture, label, detail, text, ...properties }) {
  const heading = make("div", { className: "heading" }, make("span", { className: "time" }, label), make("span", { className: "quiet name" }, detail));
  return make("button", { className: "card", ...properties }, picture, make("div", {}, heading, make("p", {}, oneLine(text))));
}

// A list is one stop for Tab, and the arrow keys move within it. A redraw keeps the focus's place.
export function fill(list, children) {
  const place = list.contains(document.activeElement) ? itemsOf(list).indexOf(document.activeElement) : -1;
  list.replaceChildren(...children);
  const items = itemsOf(list);
  const stop = items[Math.min(place, items.length - 1)] ?? items.find((item) => item.ariaCurrent === "true") ?? items[0];
  for (const item of items) item.tabIndex = item === stop ? 0 : -1;
  if (place >= 0) stop?.focus({ preventScroll: true });
  list.onkeydown ??= (event) => {
    const all = itemsOf(list);
    const at = all.indexOf(event.target);
    const next = all[{ ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: all.length - 1 }[event.key]];
    if (at < 0 || !next) return;
    event.preventDefault();
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
}

const itemsOf = (list) => [...list.querySelectorAll(".row, .card")];

export function onSubmit(form, act) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act(form);
  };
}

let hiding;
export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("toast").hidden = true), 6000);
}
