// All that the page knows. Modules change it through `update`, and draw it through `watch`.

export const state = {
  route: { video: "", query: "", since: "", until: "" }, // what the address says; `video` is a key
  videos: null, // null until the first reply
  files: { files: [], total: 0, folders: [], urls: false }, // those that have no index
  jobs: [],
  uploads: [],
  results: null, // of the search: { found } or { error }, and null while it runs
  video: null, // the open one, as the server describes it
  lines: { speech: [], text: [], activity: [] },
  summary: null,
  tab: "speech",
  time: 0, // the playhead
  isLive: false, // the stage shows a stream's newest frame
  marks: null, // an answer's moments: { video, evidence, citations }
  asksAll: false, // with a video open, the box asks the whole library all the same
  threads: {}, // turns, by the thread's name
  pinned: null, // a turn on the whole library, kept in view beside a video that it cites
  connection: "ok", // or "lost", or "refused"
};

const watchers = [];

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => changes[name] !== state[name]);
  Object.assign(state, changes);
  for (const [names, draw] of watchers) if (names.some((name) => changed.includes(name))) draw(state);
}

// For what is polled: the same content again must not redraw, or it would take the focus away.
export function refresh(changes) {
  const isNew = ([name, value]) => JSON.stringify(value) !== JSON.stringify(state[name]);
  update(Object.fromEntries(Object.entries(changes).filter(isNew)));
}

export function watch(names, draw) {
  watchers.push([names, draw]);
}

export const entryOf = (key) => state.videos?.find((entry) => entry.key === key);
export const entryNamed = (name) => state.videos?.find((entry) => entry.video === name);
export const isStream = (video) => ["live", "stream"].includes(video?.state);
export const dates = () => Object.fromEntries(["since", "until"].map((name) => [name, state.route[name]]).filter(([, day]) => day));
