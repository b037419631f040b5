import { keepDraft, leaveFor, make, onSubmit, report, root } from "./api.js";
import { filesUnder, recordingOf, SOUND, worthSending, zipped } from "./folder.js";
import { failure, findings, homesOf, onward, receipt, tally, verdict } from "./import_report.js";
import { collectAnswer, Job, sendFile } from "./job.js";
import { offerMatch } from "./match.js";
import { namesIn } from "./names.js";
import { offerReread } from "./reread.js";
import { tabStorage } from "./storage.js";

const form = document.forms.namedItem("import");
const { text, file, folder, together, chat, world, match, sorts, dates, as_played, campaign } = form.elements;
const forgetDraft = keepDraft(text, "import");
const TOO_LARGE =
  "This is too large to send. Import it with the command line, or download a recording as Ogg or AAC, which are smaller.";
const LONGEST_SHOWN = 2 ** 20;
// A file goes as its own bytes until it is edited, so that the server judges its encoding.
let chosen = [];
let name = "";
// If a folder was chosen, `chosen` has its zip, and this has its files and what to say of them.
let inFolder = null;
// A chat's export or a zipped world, to be set among the words of what is chosen.
let beside = null;
// What each chosen file shows of the order of its dates.
const dating = new WeakMap();

function decoded(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

async function choose(files, folderChosen = null) {
  if (!files.length) return;
  inFolder = folderChosen;
  if (chosen.length) match.value = ""; // it was of another recording
  const path = (picked) => picked.webkitRelativePath || picked.name;
  chosen = [...files].sort((a, b) => path(a).localeCompare(path(b), "en", { numeric: true }));
  const [first] = chosen;
  name = chosen.length === 1 ? first.name : "";
  const isText = !/\.(zip|docx|odt|pdf)$/i.test(name) && !SOUND.test(name);
  const shown = name && isText && first.size <= LONGEST_SHOWN;
  text.value = shown ? decoded(new Uint8Array(await first.arrayBuffer())) : "";
  const unshown = isText ? `${name} is too long to show here.` : `${inFolder?.name ?? name} is chosen.`;
  text.placeholder = name ? unshown : `${chosen.length} files are chosen.`;
  const most = Number(folder.dataset.mostBytes);
  if (chosen.some(({ size }) => size > most)) return show(...failure({ detail: TOO_LARGE }));
  await submit("check");
}

/** A folder is sent as a zip, so that the server sees its sheets, notes and pictures together. */
async function chooseFolder(entries, then = choose) {
  const suffixes = folder.dataset.suffixes.split(" ");
  const isText = ({ path, file }) =>
    file.size && !path.includes("/.") && suffixes.some((end) => path.toLowerCase().endsWith(end));
  const { sent, unsentPictures, fits } = worthSending(entries, Number(folder.dataset.mostBytes), isText);
  const empty = "This folder holds no logs, chats, transcripts, recordings or notes.";
  if (!sent.length || !fits) return show(...failure({ detail: fits ? empty : TOO_LARGE }));
  const tops = new Set(sent.map(({ path }) => path.split("/")[0]));
  const top = tops.size === 1 ? [...tops][0] : "Dropped files";
  const sounds = sent.filter(({ path }) => SOUND.test(path));
  const tracks = (sounds.length ? sounds : sent.filter(isText)).map(({ file }) => file);
  const tooLarge = `This folder is too large to send whole, so its ${unsentPictures} largest pictures are left out.`;
  show(make("p", {}, `Reading ${top}…`));
  const zip = await zipped(sent, `${top}.zip`).catch(() => null);
  if (!zip) return show(...failure({ detail: `A file in ${top} cannot be read. Close its program, and try again.` }));
  await then([zip], { name: top, tracks, remarks: unsentPictures ? [make("p", {}, tooLarge)] : [] });
}

async function chooseBeside([picked]) {
  beside = picked ?? null;
  if (chosen.length) await submit("check");
  else show(make("p", {}, "Now choose the recording, or its transcript."));
}

function options(fileName) {
  const fields = new FormData(form);
  const keys = ["title", "campaign", "game", "zone", "dates", "table_talk", "model", "language", "match"];
  const single = keys.map((key) => [key, fields.get(key)]);
  const lines = (key) =>
    String(fields.get(key))
      .split("\n")
      .map((line) => [key, line.trim()]);
  const listed = [...lines("rename"), ...lines("sorts").map(([, line]) => ["folder", line])];
  const players = namesIn(fields.get("players")).map((player) => ["players", player]);
  const all = [["as_played", String(as_played.checked)], ["name", fileName], ...single, ...listed, ...players];
  return all.filter(([, value]) => value);
}

/** What to send: the text, each chosen file, or all of them as one recording. */
function uploads() {
  if (!chosen.length) return [{ body: new Blob([text.value]), query: options(name) }];
  if (beside) return [asOne([...chosen, beside])];
  if (together.checked) return [asOne(inFolder?.tracks ?? chosen)];
  const sounds = chosen.map((picked) =>
    chosen.find(
      ({ name }) =>
        name ===
        recordingOf(
          picked.name,
          chosen.map(({ name }) => name),
        ),
    ),
  );
  return chosen.flatMap((picked, index) => {
    if (sounds[index]) return asOne([picked, sounds[index]]);
    return sounds.includes(picked) ? [] : { body: picked, query: options(picked.name) };
  });
}

function asOne(files) {
  const body = new FormData();
  for (const picked of files) body.append("track", picked, picked.name);
  return { body, query: [...options(), ["together", "true"]] };
}

/** Says which of several files is being sent. */
const placeAmong = (all, upload) =>
  all.length > 1 ? make("h2", {}, `${upload.body.name} (${all.indexOf(upload) + 1} of ${all.length})`) : "";

/** Files of one program settle each other's dates, as they do on the command line. Resolves to any cancellation. */
async function settleDates(all) {
  for (const upload of all.filter(({ body }) => !dating.has(body))) {
    upload.checked = await sendFile("/checks", upload, (job) => show(placeAmong(all, upload), job));
    const { ok, data, cancelled } = upload.checked;
    if (cancelled) return data;
    if (ok) dating.set(upload.body, data.dates);
  }
  const found = all.map(({ body }) => dating.get(body) ?? {});
  for (const [index, { program, ambiguous }] of found.entries()) {
    const orders = new Set(
      found.filter((other) => other.program === program && other.order).map((other) => other.order),
    );
    if (!ambiguous || orders.size !== 1) continue;
    all[index].query.push(["dates", ...orders]);
    all[index].checked = null;
  }
}

/** If a date is ambiguous, offers a button for each order, which checks the file again. */
function offerDates({ errors, warnings }) {
  if (![...(errors ?? []), ...(warnings ?? [])].some(({ advice }) => advice?.code === "choose_dates")) return "";
  const button = (order, label) =>
    make("button", { value: "check", className: "plain", onclick: () => (dates.value = order) }, label);
  return make("p", {}, button("dmy", "Day first"), " ", button("mdy", "Month first"));
}

/** Says what a vault's folder holds, in the options, and checks the vault again. */
function sortFolder(name, sort) {
  const others = sorts.value.split("\n").filter((line) => line.trim() && !line.startsWith(`${name}=`));
  sorts.value = [...others, ...(sort ? [`${name}=${sort}`] : [])].join("\n");
  submit("check");
}

function matchMoment(moment) {
  match.value = moment;
  match.closest("details").open = true;
  submit("check");
}

const sorting = () => ({ choices: sorts.dataset.choices.split(" "), said: sorts.value.split("\n"), sortFolder });

function show(...parts) {
  report(...parts);
  document.getElementById("problems").scrollIntoView({ block: "nearest" });
}

function offerBoth(original, canImport) {
  const amend = () => {
    if (tabStorage.write(`amend ${original} `, text.value)) location.assign(`${root}/sessions/${original}/amend`);
    else show(make("p", {}, "This browser cannot carry the text over. Copy it to the session's Amend page."));
  };
  const buttons = [
    text.value && make("button", { type: "button", onclick: amend }, "Amend the stored session"),
    canImport && make("button", { value: "keep both", className: "plain" }, "Keep both"),
  ];
  return make("p", {}, ...buttons.filter(Boolean).flatMap((button) => [button, " "]));
}

/** What to show for one upload, and its session if it was stored with nothing to remark. */
async function send(upload, action, textarea, showJob) {
  // Only a file that the text box can show may be offered as an amendment instead.
  if (action === "check" || (action === "import" && textarea?.value)) {
    const { ok, data, cancelled } = upload.checked ?? (await sendFile("/checks", upload, showJob));
    if (!ok) return { parts: failure(data, textarea), cancelled };
    if (data.edited_copy_of && textarea)
      return {
        parts: [
          ...findings(data, textarea),
          offerBoth(data.edited_copy_of, data.ok),
          data.rereadable ? offerReread(upload) : "",
        ],
      };
    if (action === "check" || !data.ok)
      return {
        parts: [
          ...findings(data, textarea, sorting()),
          offerDates(data),
          offerMatch(data.together, matchMoment),
          verdict(data),
          data.rereadable ? offerReread(upload) : "",
        ],
        passed: data.ok,
      };
  }
  const { ok, data, cancelled } = await sendFile("/sessions", upload, showJob);
  // A check offers moments to match, which a refusal does not.
  if (data.errors?.some(({ rule }) => rule === "CLOCK")) return send(upload, "check", textarea, showJob);
  if (!ok) return { parts: [...failure(data, textarea), offerDates(data)], cancelled };
  forgetDraft();
  const plain = data.created && !data.warnings.length && !data.speakers && !data.files && !campaign.value;
  return {
    parts: [...findings(data, textarea), offerDates(data), receipt(data), data.rereadable ? offerReread(upload) : ""],
    opens: plain && data.id,
    into: homesOf(data),
    passed: true,
  };
}

/** A browser will not read a file again once it has changed on disk. */
async function hasChanged(picked) {
  return picked
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => false,
      () => true,
    );
}

async function submit(action) {
  for (const picked of chosen) {
    if (await hasChanged(picked))
      return show(
        ...failure({ detail: `${inFolder?.name ?? picked.name} has changed since you chose it. Choose it again.` }),
      );
  }
  const all = uploads();
  const cancellation = all.length > 1 && !dates.value && (await settleDates(all));
  if (cancellation) return show(...failure(cancellation));
  const shown = [...((chosen.length && inFolder?.remarks) || [])];
  const homes = [];
  const passing = new Set();
  for (const [done, upload] of all.entries()) {
    // Progress comes first, or the reports of many files would push it off the screen.
    const showJob = (job) => show(placeAmong(all, upload), job, ...shown);
    const about = { name: upload.body.name ?? name, unsent: all.length - done - 1 };
    const { parts, opens, into, passed, cancelled } = await send(
      { ...upload, about },
      action,
      all.length === 1 ? text : null,
      showJob,
    );
    if (opens && all.length === 1) return leaveFor(`${root}/sessions/${opens}`);
    shown.push(...(all.length > 1 ? [make("h2", {}, upload.body.name)] : []), ...parts);
    homes.push(...(into ?? []));
    if (passed) passing.add(upload);
    if (cancelled) break;
  }
  if (all.length === 1) return show(...shown, ...onward(homes));
  const others = all.filter((upload) => !passing.has(upload)).map(({ body }) => body.name);
  show(tally(action, passing.size, others), ...onward(homes), ...shown);
}

/** What became of a file that was sent before this page was loaded. The page no longer has the file. */
function outcome({ ok, data }, { path, unsent, dryRun }) {
  const rest = unsent
    ? make("p", {}, `Files that were not sent: ${unsent}. Choose them all again; none is doubled.`)
    : "";
  if (!ok) return [...failure(data), rest];
  if (path === "/checks")
    return [...findings(data), verdict(data), make("p", {}, "It was only checked, and is not stored yet.")];
  if (dryRun) return [make("p", {}, "Nothing was stored. Choose the file again to see what would change.")];
  forgetDraft();
  return [...findings(data), receipt(data), rest, ...onward(homesOf(data))];
}

async function pickUpJobs() {
  for (const { job, about } of await Job.unfinished()) {
    const heading = about.name ? make("h2", {}, about.name) : "";
    const place = make("div", {}, heading, job.element);
    document.getElementById("problems").append(place);
    place.scrollIntoView({ block: "nearest" });
    collectAnswer(job).then((answer) => place.replaceChildren(heading, ...outcome(answer, about)));
  }
}

pickUpJobs();
onSubmit(form, submit);
text.addEventListener("input", () => (chosen = []));
together.addEventListener("change", () => chosen.length && submit("check"));
// The input is emptied first, so that choosing the same file again fires a change.
file.addEventListener("click", () => (file.value = ""));
file.addEventListener("change", () => choose(file.files));
folder.addEventListener("click", () => (folder.value = ""));
const entriesOf = ({ files }) => [...files].map((picked) => ({ path: picked.webkitRelativePath, file: picked }));
folder.addEventListener("change", () => chooseFolder(entriesOf(folder)));
chat.addEventListener("change", () => {
  world.value = "";
  chooseBeside(chat.files);
});
world.addEventListener("change", () => {
  chat.value = "";
  if (world.files.length) chooseFolder(entriesOf(world), chooseBeside);
  else beside = null;
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", async (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const dropped = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (dropped.some((entry) => entry.isDirectory)) chooseFolder(await filesUnder(dropped));
  else choose(event.dataTransfer.files);
});
