// Adding videos, and watching them index.
import { get, request } from "./api.js";
import { $, make, nameOf, toast } from "./dom.js";

const mine = new Set(); // the jobs that this page started

async function start(starting) {
  try {
    mine.add((await (await starting).json()).id);
    $("adding").close();
  } catch (error) {
    $("add-error").textContent = error.message;
    if (!$("adding").open) toast(error.message);
  }
}

const add = (video) => start(request("videos", { json: { video } }));

async function upload(files) {
  for (const file of files) {
    toast(`Sending ${file.name}…`);
    await start(request(`uploads/${encodeURIComponent(file.name)}`, { method: "PUT", body: file }));
  }
}

// Returns the key of a video that this page added and that has just become ready.
export function showJobs(jobs) {
  const rows = jobs.flatMap((job) => {
    if (job.state === "done" || (job.state === "failed" && !mine.has(job.id))) return [];
    if (job.state === "failed") {
      const dismiss = { className: "error", title: "Dismiss", onclick: () => mine.delete(job.id) };
      return make("div", dismiss, job.errors.join(" "));
    }
    const label = make("div", { className: "name" }, job.label || `Waiting: ${job.name}`);
    return make("div", {}, label, make("progress", job.share ? { value: job.share } : {}));
  });
  $("jobs").replaceChildren(...rows);
  return jobs.find((job) => job.state === "done" && mine.delete(job.id))?.keys[0];
}

$("add").onclick = async () => {
  const { folders, files, urls } = await get("files");
  const kinds = [folders?.length && "A file or folder under the served folders", urls && "a web address"];
  $("by-name").hidden = !kinds.some(Boolean);
  $("by-name").video.placeholder = kinds.filter(Boolean).join(", or ");
  $("add-error").textContent = "";
  $("files").replaceChildren(
    ...files.map((file) => make("button", { className: "row", title: file, onclick: () => add(file) }, nameOf(file))),
  );
  $("adding").showModal();
};
$("close").onclick = () => $("adding").close();
$("upload").onchange = ({ target }) => upload([...target.files]).then(() => (target.value = ""));
$("by-name").onsubmit = (event) => {
  event.preventDefault();
  add(event.target.video.value.trim());
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  upload([...event.dataTransfer.files]);
};
