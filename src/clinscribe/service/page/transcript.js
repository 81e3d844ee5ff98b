// The transcript, with each value's words marked. Offsets count code points, as the service's do.

import { blobAt } from "./api.js";
import { fill, h, reporting } from "./dom.js";

const LEAD_IN = 0.15;

export function transcriptPane(draft, signal, onPick) {
  const roles = new Map((draft.speakers ?? []).map(({ speaker, role }) => [speaker, role]));
  const lines = new Map(draft.transcript.map((turn) => [turn.turn_id, h("p.speech", { "data-turn": turn.turn_id })]));
  const turns = draft.transcript.map(({ turn_id, speaker }) =>
    h("div.turn", {}, speaker && h("div.speaker", {}, speaker, roles.has(speaker) && h("small", {}, ` ${roles.get(speaker)}, inferred`)), lines.get(turn_id)),
  );
  const audio = draft.has_recording && h("audio", { controls: true, "aria-label": "Recording" });
  const loaded = audio && reporting(async () => (audio.src = URL.createObjectURL(await blobAt(`drafts/${draft.id}/recording`))))();
  signal.addEventListener("abort", () => audio && (audio.pause(), URL.revokeObjectURL(audio.src)));
  const scroller = h("div.scroller", { tabindex: 0, "aria-label": "What was said", role: "group" }, turns);
  let marks = [];
  let playing;

  // Each span is {turn, start, end, owner, kind}. They may overlap, so the text is cut at every edge.
  function mark(spans) {
    const byTurn = Map.groupBy(spans, (span) => span.turn);
    marks = [];
    for (const turn of draft.transcript) {
      const characters = [...turn.transcript];
      const own = byTurn.get(turn.turn_id) ?? [];
      const edges = [...new Set([0, characters.length, ...own.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
      const pieces = edges.slice(1).map((end, at) => {
        const text = characters.slice(edges[at], end).join("");
        const over = own.filter((span) => span.start < end && edges[at] < span.end);
        if (!over.length) return text;
        const first = over.find((span) => span.kind === "pending") ?? over[0];
        marks.push({ owners: over.map((span) => span.owner), element: h(`mark.${first.kind}`, { onclick: () => onPick(first.owner) }, text) });
        return marks.at(-1).element;
      });
      fill(lines.get(turn.turn_id), pieces);
    }
  }

  function highlight(owner) {
    for (const { owners, element } of marks) element.classList.toggle("chosen", owners.includes(owner));
    requestAnimationFrame(() => scroller.querySelector(".chosen")?.scrollIntoView({ block: "nearest" }));
  }

  async function play(evidence) {
    if (!audio) return;
    const own = (playing = evidence);
    await loaded;
    for (const [from, to] of evidence.map((quote) => quote.seconds).filter(Boolean)) {
      if (playing !== own) return;
      audio.currentTime = Math.max(from - LEAD_IN, 0);
      await audio.play().catch(() => {}); // another choice may interrupt it
      while (playing === own && !audio.paused && audio.currentTime < to + LEAD_IN) await new Promise((next) => setTimeout(next, 30));
      if (audio.paused) return;
    }
    if (playing === own) audio.pause();
  }

  // The words that the user has selected within one turn.
  function selected() {
    const selection = getSelection();
    const range = selection.rangeCount && !selection.isCollapsed && selection.getRangeAt(0);
    const line = range && [...lines.values()].find((each) => each.contains(range.commonAncestorContainer));
    if (!line) return null;
    const before = new Range();
    before.setStart(line, 0);
    before.setEnd(range.startContainer, range.startOffset);
    const [start, quote] = [[...before.toString()].length, range.toString()];
    return { turn: Number(line.dataset.turn), start, end: start + [...quote].length, quote };
  }

  const element = h("section.pane.card", {}, h("div.title", {}, h("h2", {}, "Transcript"), audio), scroller);
  return { element, mark, highlight, play, selected };
}
