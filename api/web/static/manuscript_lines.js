// Moving among a book's lines, and selecting a run of them, which may cross pages.
import { keep, kept } from "./manuscript_state.js";

export const lines = () => [...document.querySelectorAll("#lines > li")];
export const lineAt = (element) => element?.closest("#lines > li");
export const lineCalled = (key) => lineAt(document.getElementById(key));

const end = ({ id, dataset }) => ({ key: id, number: Number(dataset.number), before: dataset.before });

/** The first and last lines of the selection, or else of `line` alone. */
export function ends(line) {
  const run = kept.run ?? (line && [end(line), end(line)]);
  return run && [...run].sort((a, b) => a.number - b.number);
}

export function select(run) {
  // Another editor may have added lines since.
  kept.run = run?.map((edge) => (lineCalled(edge.key) ? end(lineCalled(edge.key)) : edge));
  keep();
  const [first, last] = ends() ?? [];
  for (const line of lines()) {
    const { number } = end(line);
    line.querySelector(":scope > input").checked = Boolean(first) && first.number <= number && number <= last.number;
  }
  document.getElementById("tools").hidden = !first || !lines().length;
  if (first)
    document.getElementById("selected").textContent =
      `${(last.number - first.number + 1).toLocaleString("en")} selected`;
}

export const extendTo = (line, from = line) => select([kept.run?.[0] ?? end(from), end(line)]);

export function tick(line) {
  if (kept.run?.some(({ key }) => key === line.id)) select(null);
  else extendTo(line);
}

/** Makes one line the only tab stop, so that Tab gets past the book quickly. */
export function makeCurrent(line) {
  for (const control of document.querySelectorAll('#lines [tabindex="0"]')) control.tabIndex = -1;
  for (const control of line?.querySelectorAll("[tabindex]") ?? []) control.tabIndex = 0;
}

export const focusLine = (line, options) => line?.querySelector(".text").focus(options);
