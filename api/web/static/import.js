import { call, keepDraft, make, onSubmit, problemList, report, reportFailure, root } from "./api.js";

const form = document.getElementById("import");
const { text, file, as_played } = form.elements;
const forgetDraft = keepDraft(text, "import");
const LONGEST_SHOWN = 2 ** 20;
// A file goes as its own bytes until it is edited, so that the server judges its encoding.
let chosen = null;

function decoded(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

async function choose(picked) {
  if (!picked) return;
  chosen = picked;
  text.value = picked.size > LONGEST_SHOWN ? "" : decoded(new Uint8Array(await picked.arrayBuffer()));
  text.placeholder = `${picked.name} is too long to show here.`;
  await submit("check");
}

async function submit(action) {
  const body = chosen ?? new Blob([text.value]);
  report(make("progress", { ariaLabel: "Reading" }));
  const path = action === "import" ? "/sessions" : "/checks";
  const { ok, data } = await call("POST", path, { body, query: { as_played: as_played.checked } });
  if (!ok) return reportFailure(data, text);
  const notes = [problemList(data.flags, "error", text), problemList(data.warnings, "warning", text)];
  if (action !== "import") {
    const problems = problemList(data.errors, "error", text);
    const verdict = data.ok ? `${data.steps} steps, ready to import.` : "This cannot be imported yet.";
    return report(problems, ...notes, make("p", {}, verdict));
  }
  forgetDraft();
  const href = `${root}/sessions/${data.id}`;
  if (data.created && !data.warnings.length) return location.assign(href);
  report(...notes, make("p", {}, data.created ? "Imported: " : "This was already there: ", make("a", { href }, data.title)));
}

onSubmit(form, submit);
text.addEventListener("input", () => (chosen = null));
file.addEventListener("change", () => choose(file.files[0]));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  choose(event.dataTransfer.files[0]);
});
