// A camera's zones on its picture, and drawing a new one to put in the settings.
import { $, make, percent, stemOf } from "./dom.js";
import { isStream, state, watch } from "./store.js";

const SVG = "http://www.w3.org/2000/svg";
const layer = $("zones");
let corners = null; // of the zone that is being drawn

function polygon(points) {
  const shape = document.createElementNS(SVG, "polygon");
  shape.setAttribute("points", points.join(" "));
  return shape;
}

function draw() {
  const { video, isLive } = state;
  const picture = isLive ? $("still") : $("player");
  const [width, height] = isLive ? [picture.naturalWidth, picture.naturalHeight] : [picture.videoWidth, picture.videoHeight];
  const zones = Object.entries(video?.zones ?? {});
  $("draw-zone").hidden = !(isStream(video) || state.lines.activity.length || zones.length);
  layer.hidden = !width || !(zones.length || corners);
  layer.classList.toggle("drawing", Boolean(corners));
  $("zone-help").hidden = !corners;
  if (layer.hidden) return;
  const scale = Math.min($("stage").clientWidth / width, $("stage").clientHeight / height);
  Object.assign(layer.style, { width: `${scale * width}px`, height: `${scale * height}px` });
  layer.firstElementChild.replaceChildren(...[...zones.map(([, points]) => points), corners ?? []].map(polygon));
  const label = ([name, [[x, y]]]) => make("span", { style: { left: percent(x), top: percent(y) } }, name);
  layer.replaceChildren(layer.firstElementChild, ...zones.map(label));
  if (!corners) return;
  const table = `[zones.${JSON.stringify(isStream(video) ? video.video : stemOf(video.video))}]`;
  $("zone-setting").textContent = corners.length > 2 ? `${table}\nname = ${JSON.stringify(corners)}` : "";
}

function setDrawing(isOn) {
  corners = isOn ? [] : null;
  $("draw-zone").textContent = isOn ? "Done" : "Draw a zone";
  draw();
}

layer.onclick = ({ clientX, clientY }) => {
  const { left, top, width, height } = layer.getBoundingClientRect();
  corners?.push([(clientX - left) / width, (clientY - top) / height].map((share) => Number(share.toFixed(2))));
  draw();
};
$("draw-zone").onclick = () => setDrawing(!corners);
watch(["route"], () => setDrawing(false));
watch(["video", "isLive", "lines"], draw);
$("still").addEventListener("load", draw);
$("player").addEventListener("loadedmetadata", draw);
window.addEventListener("resize", draw);
