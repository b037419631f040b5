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

function options() {
  const fields = new FormData(form);
  const chosen = ["title", "campaign", "game", "zone", "dates", "table_talk"].map((name) => [name, fields.get(name)]);
  const renamed = fields.get("rename").split("\n").map((line) => ["rename", line.trim()]);
  return [["as_played", String(as_played.checked)], ...chosen, ...renamed].filter(([, value]) => value);
}

function chatSummary({ speakers, messages, rolls, unreadable, left_out, ...counts }) {
  if (!speakers) return "";
  const leftOut = Object.entries(left_out).map(([what, count]) => `${what} (${count})`).join(", ") || "nothing";
  const kept = `${messages} messages (${counts.private} private), ${rolls} rolls, ${unreadable} unreadable.`;
  return make("p", {}, `${kept} Left out: ${leftOut}. Speakers: ${speakers.join(", ")}.`);
}

async function submit(action) {
  const body = chosen ?? new Blob([text.value]);
  report(make("progress", { ariaLabel: "Reading" }));
  const path = action === "import" ? "/sessions" : "/checks";
  const { ok, data } = await call("POST", path, { body, query: options() });
  if (!ok) return reportFailure(data, text);
  const notes = [chatSummary(data), problemList(data.flags, "error", text), problemList(data.warnings, "warning", text)];
  if (action !== "import") {
    const problems = problemList(data.errors, "error", text);
    const verdict = data.ok ? `${data.steps} steps, ready to import.` : "This cannot be imported yet.";
    return report(problems, ...notes, make("p", {}, verdict));
  }
  forgetDraft();
  const href = `${root}/sessions/${data.id}`;
  if (data.created && !data.warnings.length && !data.speakers) return location.assign(href);
  report(...notes, make("p", {}, data.created ? "Imported: " : data.added ? `Added ${data.added} steps to ` : "This was already there: ", make("a", { href }, data.title)));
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
