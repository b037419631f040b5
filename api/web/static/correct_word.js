// Correcting a misheard word where it stands in the replay.
import { call, element, make, onSubmit, problemList, report, reportFailure, targetOf } from "./api.js";
import { act, board, session } from "./live_table.js";
import { deliver } from "./outbox.js";

const [list, form, field] = ["steps", "correcting", "reads"].map(element);
const WORDS = ".spoken .word:not(.spoiler[role] *, a *)";

let chosen = null; // the word's element may be drawn again at any time, so this holds all that is needed
let wasPlaying = false;
let silenced = []; // the warnings of the last correction, and of making it everywhere

const wordsOf = (step) => [...(step?.querySelectorAll(WORDS) ?? [])].filter((word) => word.getClientRects().length);

function open(word) {
  if (!word) return;
  if (!chosen) wasPlaying = board.querySelector("[data-action=play]").ariaPressed === "true";
  act("pause");
  const [step, paragraph, words] = [word.closest(".step"), word.closest(".words"), word.textContent];
  const rest = new Range();
  rest.selectNodeContents(paragraph);
  rest.setStartAfter(word);
  const isRepeated = paragraph.textContent.split(words).length > 2;
  const edit = { step: step.dataset.id, words, followed_by: isRepeated ? String(rest) : undefined };
  chosen = { edit, place: wordsOf(step).indexOf(word) };
  list.querySelector(".chosen")?.classList.remove("chosen");
  word.classList.add("chosen");
  form.hidden = false;
  word.scrollIntoView({ block: "nearest" });
  const box = word.getBoundingClientRect();
  form.style.left = `${Math.max(Math.min(box.left - 8, innerWidth - form.offsetWidth - 8), 0)}px`;
  form.style.top = `${box.bottom + 4}px`;
  field.value = words;
  field.focus();
  field.select();
}

function close({ goOn }) {
  chosen = null;
  list.querySelector(".chosen")?.classList.remove("chosen");
  if (form.contains(document.activeElement)) list.parentElement.focus({ preventScroll: true });
  form.hidden = true;
  if (goOn && wasPlaying) act("play");
}

const amendment = (edit) => ({ reason: "Corrected a word", edits: [edit] });

const isSilence = ({ advice }) => advice?.code === "hear_step";

/** Says which steps a correction has silenced, with a button that lets them be heard. */
function offerSound(silences, edition) {
  const steps = silences.length === 1 ? `step ${silences[0].step}` : `${silences.length} steps`;
  const button = make("button", { type: "button", className: "plain" }, `Let ${steps} be heard`);
  const why = `The new words leave ${steps} silent for all but archivists, since the sound has the old ones. `;
  const offer = make("p", { className: "warning" }, why, button);
  button.onclick = async () => {
    button.disabled = true;
    const edits = silences.map(({ advice }) => ({ step: advice.parameters.id, private: false }));
    // If-Match keeps this from showing a step that has been made private since.
    const [body, headers] = [{ reason: "Let corrected words be heard", edits }, { "If-Match": edition }];
    const { ok, data } = await call("POST", `${session}/amendments`, { body, headers });
    if (!ok) return reportFailure(data);
    silenced = [];
    offer.replaceWith(make("p", {}, `Readers can hear ${steps} again.`));
    board.dispatchEvent(new Event("amended"));
  };
  return offer;
}

/** Resolves to the number of steps that changed. */
async function store(edit) {
  const { ok, data, headers } = await deliver({
    path: `${session}/amendments`,
    body: amendment(edit),
    text: edit.reads,
  });
  if (!ok) {
    reportFailure(data);
    return 0;
  }
  const others = data.warnings.filter((warning) => !isSilence(warning));
  silenced = [...(edit.everywhere ? silenced : []), ...data.warnings.filter(isSilence)];
  silenced = [...new Map(silenced.map((warning) => [warning.step, warning])).values()];
  report(
    ...(others.length ? [problemList(others, "warning")] : []),
    ...(silenced.length ? [offerSound(silenced, headers.get("ETag"))] : []),
  );
  board.dispatchEvent(new Event("amended"));
  return data.changes.length;
}

async function offerEverywhere({ step, words, reads }) {
  const edit = { step, words, reads, everywhere: true };
  const asked = { body: amendment(edit), query: { dry_run: true }, writes: false };
  const { ok, data } = await call("POST", `${session}/amendments`, asked);
  if (!ok || !data.changes.length) return;
  const others = data.changes.length === 1 ? "one more step" : `${data.changes.length} more steps`;
  const button = make("button", { type: "button", className: "plain" }, `Make it “${reads}” everywhere`);
  button.onclick = async () => {
    button.disabled = true;
    if (await store(edit)) element("problems").prepend(make("p", {}, `Corrected ${others}.`));
  };
  element("problems").append(make("p", {}, `“${words}” is in ${others}. `, button));
}

onSubmit(form, () => {
  const edit = { ...chosen.edit, reads: field.value.trim() };
  close({ goOn: true });
  // This is not waited for, so the next word can be corrected while this one is on its way.
  if (edit.reads !== edit.words) store(edit).then((changed) => changed && edit.reads && offerEverywhere(edit));
});

// A click on a word would otherwise go to its step.
list.addEventListener("click", (event) => {
  if (!targetOf(event).matches(WORDS) || !getSelection().isCollapsed || event.ctrlKey || event.metaKey) return;
  event.stopPropagation();
  open(targetOf(event));
});

const isUnchanged = () => field.value === chosen.edit.words;

field.addEventListener("keydown", (event) => {
  if (event.key === "Escape") close({ goOn: true });
  if (event.key !== "Tab" || !isUnchanged()) return;
  const words = wordsOf(list.querySelector(`[data-id="${chosen.edit.step}"]`));
  const next = words[chosen.place + (event.shiftKey ? -1 : 1)];
  if (!next) return;
  event.preventDefault();
  open(next);
});

form.addEventListener("focusout", ({ relatedTarget }) => {
  if (chosen && isUnchanged() && !form.contains(/** @type {Node} */ (relatedTarget))) close({ goOn: false });
});

board.addEventListener("gestured", ({ detail: { action } }) => {
  if (action !== "correct") return;
  const words = wordsOf(list.lastElementChild);
  open(words.find((word) => word.matches(".now")) ?? words[0]);
});
