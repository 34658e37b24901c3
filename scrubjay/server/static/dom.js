// Elements are built from nodes and text, never from markup: a video's words stay words.

export const $ = (id) => document.getElementById(id);

export function make(tag, { style, dataset, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.style, style);
  Object.assign(element.dataset, dataset);
  element.append(...children.filter(Boolean));
  return element;
}

export const percent = (share) => `${100 * share}%`;
export const nameOf = (video) => video.split(/[\\/]/).pop();
export const empty = (text) => make("p", { className: "empty" }, text);

export function clock(seconds) {
  const [h, m, s] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (n) => String(n).padStart(2, "0");
  return h ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}

export function frame(key, seconds) {
  const src = `api/videos/${encodeURIComponent(key)}/frame?at=${seconds}`;
  const image = make("img", { src, alt: "", loading: "lazy" });
  image.onerror = () => (image.src = "icon.svg"); // sound alone, or not yet indexed
  return image;
}

export function card({ key, seconds, boxes = [], label, detail, text, onclick }) {
  const outlines = boxes.map(([title, left, top, right, bottom]) =>
    make("span", {
      className: "box",
      title,
      style: { inset: [top, 1 - right, 1 - bottom, left].map(percent).join(" ") },
    }),
  );
  const heading = [make("span", { className: "time" }, label), " ", make("span", { className: "quiet" }, detail)];
  return make(
    "button",
    { className: "card", onclick },
    make("figure", {}, frame(key, seconds), ...outlines),
    make("div", {}, make("div", { className: "name" }, ...heading), make("p", {}, text.replaceAll("\n", " / "))),
  );
}

let hiding;
export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("toast").hidden = true), 6000);
}
