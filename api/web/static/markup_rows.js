// The steps of the markup page, each with its pending marks and what is proposed for it.
import { make, problemList } from "./api.js";
import { describe } from "./markup_marks.js";

export function button(label, onclick, properties = {}) {
  return make("button", { type: "button", className: "quiet", onclick, ...properties }, label);
}

/** A player is named with her character, as the list of speakers has her. */
function withCharacter(name) {
  const listed = [...document.querySelectorAll("#speakers option")].find(({ value }) => value === name);
  return listed?.getAttribute("label") ?? name;
}

function said(row) {
  const talk = row.message_kind === "table talk" || /^\(\(.*\)\)$/s.test(row.words);
  const by = talk ? row.by : withCharacter(row.by);
  const label = row.message_kind ? [by, row.message_kind].filter(Boolean).join(" · ") : row.line;
  const line = row.message_kind === "roll" || row.message_kind === "card" ? row.line : label;
  return make(
    "p",
    { className: talk ? "said aside-words" : "said" },
    ...[line, row.private && "private"].filter(Boolean).map((note) => make("small", {}, note)),
    make(
      "span",
      { className: "own-words" },
      ...row.pieces.map(({ text, is_aside }) => (is_aside ? make("span", { className: "aside-words" }, text) : text)),
    ),
  );
}

/** The words that are selected within one step, with the rest of it, which tells them from a repeat. */
export function selectedWords() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0).cloneRange();
  const touched = [...document.querySelectorAll("#rows .own-words")].filter((span) => range.intersectsNode(span));
  if (touched.length !== 1) return null;
  const [own] = touched;
  if (!own.contains(range.startContainer)) range.setStart(own, 0);
  if (!own.contains(range.endContainer)) range.setEnd(own, own.childNodes.length);
  const rest = new Range();
  rest.selectNodeContents(own);
  rest.setStart(range.endContainer, range.endOffset);
  const words = range.toString().trim();
  return words ? { item: own.closest("li"), words, followed_by: rest.toString() } : null;
}

const drawnFrom = new WeakMap();

/**
 * Draws only the rows that have changed, and leaves the tools and forms in them where they are,
 * so that an answer from the server cannot take away what she is typing or selecting.
 * `on` has choose, accept, decline, correct, earlier and remove.
 */
export function drawRows(list, rows, marks, on) {
  const marksAt = Map.groupBy(marks, (mark) => mark.row);
  for (const [at, row] of rows.entries()) {
    const item = list.children[at] ?? list.appendChild(make("li", { id: `step-${row.step}` }));
    const own = marksAt.get(row.id) ?? [];
    const state = JSON.stringify([row, own]);
    if (drawnFrom.get(item) === state) continue;
    drawnFrom.set(item, state);
    for (const part of item.querySelectorAll(":scope > :not(.marks-tools, .move-form)")) part.remove();
    item.prepend(...partsOf(row, own, on));
  }
  for (const item of [...list.children].slice(rows.length)) item.remove();
}

function partsOf(row, marks, on) {
  const item = (mark, ...buttons) => make("li", {}, make("span", {}, mark.label ?? describe(mark.edit)), ...buttons);
  const correct = (mark, at) => (mark.move ? button("Correct", () => on.correct(row, at)) : "");
  const areNeighbours = (one, other) => ["before", "after"].some((side) => one?.edit[side] && other.edit[side]);
  const pending = marks.map((mark, at) =>
    item(
      mark,
      areNeighbours(marks[at - 1], mark) ? button("Move up", () => on.earlier(row, at)) : "",
      correct(mark, at),
      button("Remove", () => on.remove(mark)),
    ),
  );
  const proposed = row.proposed.map((mark, at) => item(mark, correct(mark, marks.length + at)));
  const verdicts = make(
    "p",
    { className: "verdicts" },
    button("Accept", () => on.accept([row]), { className: "", ariaLabel: `Accept for step ${row.step}` }),
    " ",
    button("Leave it", () => on.decline(row), { className: "plain", ariaLabel: `Leave it, at step ${row.step}` }),
    row.sure ? "" : make("span", { className: "aside" }, " Not sure, so Accept all leaves it."),
  );
  return [
    button(row.step, (event) => on.choose(row, event.shiftKey), {
      className: "number",
      ariaLabel: `Mark step ${row.step}`,
    }),
    said(row),
    ...(pending.length ? [make("ul", { className: "marks" }, ...pending)] : []),
    ...(proposed.length
      ? [make("ul", { className: "marks proposed", ariaLabel: "Proposed" }, ...proposed), verdicts]
      : []),
    ...row.doubts.map((doubt) => make("p", { className: "aside" }, `Not proposed: ${doubt}`)),
    ...(row.problems.length ? [problemList(row.problems, "error")] : []),
  ];
}
