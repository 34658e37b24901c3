// Adding videos: by upload, one at a time, or by name.
import { address, explain } from "./api.js";
import { $, onSubmit, toast } from "./dom.js";
import { index } from "./jobs.js";
import { state, update } from "./store.js";

let queue = Promise.resolve();
let count = 0;

const change = (id, changes) => update({ uploads: state.uploads.flatMap((own) => (own.id !== id ? own : changes ? { ...own, ...changes } : [])) });

// By XMLHttpRequest, as fetch tells nothing of an upload's progress.
function send(id, file, request) {
  return new Promise((done) => {
    if (!state.uploads.some((upload) => upload.id === id)) return done();
    request.open("PUT", address(`uploads/${encodeURIComponent(file.name)}`));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => change(id, { share: loaded / total });
    request.onloadend = () => {
      const { status, response } = request;
      if (response?.is_known) toast(`${file.name} is already here${response.name === file.name ? "" : `, as ${response.name}`}.`);
      change(id, status === 202 ? null : { error: response?.detail ? explain(response) : "The connection was lost." });
      done();
    };
    request.send(file);
  });
}

function upload(files) {
  $("adding").close();
  for (const file of files) {
    const [id, request] = [`upload-${count++}`, new XMLHttpRequest()];
    const dismiss = () => (change(id, null), request.abort());
    update({ uploads: [...state.uploads, { id, name: file.name, share: 0, dismiss }] });
    queue = queue.then(() => send(id, file, request));
  }
}

$("add").onclick = () => {
  const { folders, urls } = state.files;
  const kinds = [folders?.length && "A file or folder under the served folders", urls && "A web address"].filter(Boolean);
  $("by-name").hidden = !kinds.length;
  $("by-name").video.placeholder = kinds.join(", or ").replace("or A", "or a");
  $("add-error").textContent = "";
  $("adding").showModal();
};
$("upload").onchange = ({ target }) => {
  upload([...target.files]);
  target.value = "";
};
onSubmit($("by-name"), (form) =>
  index(form.video.value.trim()).then(
    () => ($("adding").close(), form.reset()),
    (error) => ($("add-error").textContent = error.message),
  ),
);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  upload([...event.dataTransfer.files]);
};
window.addEventListener("beforeunload", (event) => state.uploads.some((own) => !own.error) && event.preventDefault());
