// A cited moment as a card, and going to it.
import { card, frame, nameOf } from "./dom.js";
import { seek } from "./player.js";
import { go } from "./route.js";
import { entryNamed, state, update } from "./store.js";

export function visit(citation, turn) {
  const entry = entryNamed(citation.video);
  if (!entry) return;
  const isOpen = state.route.video === entry.key;
  if (!isOpen) go({ video: entry.key }, citation.start_s);
  if (turn && !turn.video) update({ asksAll: false, pinned: turn });
  mark(citation.video, turn?.reply ?? { citations: [citation] }, turn);
  seek(citation.start_s, { play: true });
}

// Of many videos, the evidence is only that of one of them, and it does not say which.
export function mark(video, reply, turn) {
  const evidence = turn?.video === video ? (reply.evidence ?? []) : [];
  update({ marks: { video, evidence, citations: reply.citations.filter((citation) => citation.video === video) } });
}

export function citationCard(citation, { turn, isNamed, number } = {}) {
  const { start_s, end_s, frame_s, boxes, clock, track } = citation;
  const at = frame_s ?? (boxes.length ? start_s + 0.01 : (start_s + end_s) / 2);
  const exact = track === "frames" && turn?.reply?.steps.length > 0; // a model may have looked between the stored frames
  const [time, day] = clock.split(" ").reverse();
  return card({
    picture: frame(entryNamed(citation.video)?.key, at, { exact, boxes }),
    label: time,
    detail: [track, day, isNamed && nameOf(citation.video)].filter(Boolean).join(" · "),
    text: citation.text,
    dataset: number ? { number } : {},
    onclick: () => visit(citation, turn),
  });
}
