// What an amendment would change.
import { make, problemList } from "./api.js";

const MOST_SHOWN = 300;

function changeItem({ step, kind, before, after }) {
  const outcome = (side) => side.outcome.join(" · ");
  const endsOtherwise = before && after && outcome(before) !== outcome(after);
  const told = (side) =>
    [kind !== "decided again" && side.text, (endsOtherwise || kind === "decided again") && outcome(side)]
      .filter(Boolean)
      .join(" ⇒ ");
  const sides = [before && make("del", {}, told(before)), after && make("ins", {}, told(after))];
  return make("li", {}, make("b", {}, `Step ${step}, ${kind}`), ...sides.filter(Boolean));
}

export const changesAnything = ({ changes, effects }) => changes.length + effects.length > 0;

/** With a `textarea`, each line number selects its line. */
export function previewed({ changes, effects, warnings }, textarea) {
  const unshown = changes.length - MOST_SHOWN;
  return [
    make("ul", {}, ...changes.slice(0, MOST_SHOWN).map(changeItem)),
    ...(unshown > 0 ? [make("p", {}, `And ${unshown} more.`)] : []),
    ...effects.map((effect) => make("p", {}, `⇒ ${effect}`)),
    problemList(warnings, "warning", textarea, { steps: true }),
  ];
}
