// What the server found in a file, in words.
import { KEEP_AS_PLAYED } from "./advice.js";
import { isGameRule, make, problemList, root } from "./api.js";

const counted = (counts) =>
  Object.entries(counts)
    .filter(([, n]) => n)
    .map(([what, n]) => `${what} (${n})`)
    .join(", ");

function recording({ speakers, tracks, seconds }) {
  const length = seconds ? ` of ${Math.max(1, Math.round(seconds / 60))} min` : "";
  const voices = speakers.length ? `Speakers: ${speakers.join(", ")}` : "You can say who speaks afterwards";
  return make("p", {}, `A recording${length}, in ${tracks} track${tracks > 1 ? "s" : ""}. ${voices}.`);
}

function contents({ speakers, messages, rolls, unreadable, kinds, left_out, ...counts }) {
  if (!speakers) return "";
  if (counts.tracks && !kinds) return recording({ speakers, tracks: counts.tracks, seconds: counts.seconds });
  const sentences = [
    `${messages} messages (${counts.private} private), ${rolls} rolls, ${unreadable} unreadable`,
    `Kept as: ${counted(kinds)}`,
    `Left out: ${counted(left_out) || "nothing"}`,
    ...(speakers.length ? [`Speakers: ${speakers.join(", ")}`] : []),
  ];
  return make("p", {}, `${sentences.join(". ")}.`);
}

/** How each folder of a vault was read. With `sorting`, each has a menu that corrects it. */
function folderTable(folders, sorting) {
  const menu = (name) => {
    const option = (sort) => make("option", { selected: sorting.said.includes(`${name}=${sort}`) }, sort);
    const onchange = (event) => sorting.sortFolder(name, event.target.value);
    const options = [make("option", { value: "" }, "as it is"), ...sorting.choices.map(option)];
    return make("select", { ariaLabel: `Read ${name} as`, onchange }, ...options);
  };
  const row = (tag, ...cells) => make("tr", {}, ...cells.slice(0, sorting ? 3 : 2).map((cell) => make(tag, {}, cell)));
  const rows = Object.entries(folders).map(([name, sorts]) =>
    row("td", name === "." ? "The top folder" : name, counted(sorts), sorting && menu(name)),
  );
  return rows.length ? make("table", {}, row("th", "Folder", "Was read as", "Read it as"), ...rows) : "";
}

/** What a world or a vault held besides its sessions. */
function found(world, sorting) {
  const { program, title, characters, people, places, things, handouts, pictures, left_out } = world;
  const sentences = [
    `${title}, from ${program}: ${counted({ characters, people, places, things, handouts, pictures }) || "no sheets"}`,
    `Private: ${world.private || "none"}`,
    `Left out: ${counted(left_out) || "nothing"}`,
    ...(world.changes ? [`Changes from one copy to the next: ${world.changes}`] : []),
    ...(world.new_copies ? [] : [`Its sheets and notes are already in ${world.campaign}`]),
  ];
  return [make("p", {}, `${sentences.join(". ")}.`), folderTable(world.folders, sorting)];
}

/** With a `textarea`, each line number selects its line. */
export function findings(data, textarea, sorting = null) {
  const lists = { errors: "error", flags: "error", warnings: "warning" };
  const problems = Object.entries(lists).filter(([key]) => data[key]?.length);
  const worlds = (data.found ?? []).flatMap((world) => found(world, sorting));
  return [contents(data), ...worlds, ...problems.map(([key, style]) => problemList(data[key], style, textarea))];
}

const isUpdate = (changes) => Object.values(changes ?? {}).some(Boolean);
const changed = ({ added, edited, deleted }) =>
  ` Messages: ${added} added, ${edited} edited, ${deleted} deleted (hidden).`;

const isFolder = ({ files }) => files && files.length !== 1;
const hasNewSheets = ({ found }) => (found ?? []).some((world) => world.new_copies);

const MOST_UNFOLDED = 8;

/** Lists what becomes of a folder's files. A long list is folded, or it would push the next button off the screen. */
function fileList({ files, message_changes: changes }, lead) {
  const item = ({ file, title, sessions, is_new, added, errors }) => {
    const name = title || file || "The chat";
    const link = sessions.length ? make("a", { href: `${root}/sessions/${sessions.at(-1)}` }, name) : name;
    const state = errors.length ? "left out" : is_new ? "new" : added ? `${added} new steps` : "already there";
    return make("li", {}, link, `: ${state}`);
  };
  const edits = changes?.edited || changes?.deleted ? changed(changes) : "";
  const list = make("ul", {}, ...files.map(item));
  const folds = files.length > MOST_UNFOLDED && files.every(({ errors }) => !errors.length);
  const summary = make(
    "summary",
    {},
    `${files.length} files, ${files.filter(({ is_new }) => is_new).length} of them new`,
  );
  return make("div", {}, make("p", {}, lead, edits), folds ? make("details", {}, summary, list) : list);
}

export function verdict(data) {
  const { ok, steps, stored_in, added, message_changes: changes } = data;
  if (!ok && isFolder(data) && data.files.some(({ errors }) => !errors.length))
    return fileList(data, "Some of this cannot be imported. The rest is ready.");
  if (!ok) return make("p", {}, "This cannot be imported yet.", howToKeep(data.errors));
  if (isFolder(data)) return fileList(data, "Ready to import.");
  if (data.together && (data.together.is_new || hasNewSheets(data)))
    return make("p", {}, "Ready to import as one evening.", steps === null ? " Transcribing takes a while." : "");
  if (stored_in.length && hasNewSheets(data)) return fileList(data, "Its sheets and notes are ready to import.");
  if (data.tracks && !stored_in.length)
    return make("p", {}, "Ready to transcribe. That takes a while, and goes on if you close this page.");
  if (!stored_in.length) return make("p", {}, `${steps} steps, ready to import.`);
  const session = make("a", { href: `${root}/sessions/${stored_in.at(-1)}` }, "its session");
  if (!(added || isUpdate(changes))) return make("p", {}, "All of this is already in ", session, ".");
  const lead = added ? `Importing would add ${added} steps to ` : "Importing would update ";
  return make("p", {}, lead, session, ".", isUpdate(changes) ? changed(changes) : "");
}

export function receipt(data) {
  const { id, title, created, added, message_changes: changes } = data;
  const session = make("a", { href: `${root}/sessions/${id}` }, title);
  if (data.together) return make("p", {}, "The words and the chat are in ", session, ".");
  if (isFolder(data) || hasNewSheets(data)) return fileList(data, "Imported.");
  if (created) return make("p", {}, "Imported: ", session);
  if (!(added || isUpdate(changes)))
    return make("p", {}, data.clips ? "The sound was added to " : "This was already there: ", session);
  const lead = added ? `Added ${added} steps to ` : "Updated ";
  return make("p", {}, lead, session, ".", isUpdate(changes) ? changed(changes) : "");
}

/** Sums up several files: how many `passed`, and the names of the `others`. */
export function tally(action, passed, others) {
  const state = action === "check" ? "ready to import" : "imported";
  if (!others.length) return make("p", {}, `All ${passed} files are ${state}.`);
  return make(
    "p",
    {},
    `Files that are ${state}: ${passed} of ${passed + others.length}. Not ${state}: ${others.join(", ")}.`,
  );
}

/** Where an import's sessions and sheets went: each has a `campaign`, or else `sessions` that are in none. */
export const homesOf = ({ id, sessions = [id], campaign, files = [], found = [] }) => [
  ...(files.length ? files.filter(({ errors }) => !errors.length) : [{ campaign, sessions }]),
  ...found,
];

/** Leads on from an import to the page of each campaign that it went into, or to making one. */
export function onward(homes) {
  const button = (href, label, rest) =>
    make("p", { className: "row" }, make("a", { href, className: "button" }, label), rest);
  const named = new Set(homes.map(({ campaign }) => campaign).filter(Boolean));
  const loose = homes.flatMap(({ campaign, sessions = [] }) => (campaign ? [] : sessions));
  const gather = `${root}/?gather=${loose.map((id) => id.slice(0, 8))}#gather`;
  return [
    ...[...named].map((name) =>
      button(`${root}/campaigns/${encodeURIComponent(name)}`, `Go on to ${name}`, "Its page leads you to a book."),
    ),
    ...(loose.length ? [button(gather, "Put this in a campaign", "That is the first step towards a book.")] : []),
  ];
}

export function failure({ errors = null, detail, warnings = [] }, textarea) {
  if (!errors) return [problemList([{ message: detail }], "error")];
  return [...findings({ errors, warnings }, textarea), make("p", {}, "Nothing was stored.", howToKeep(errors))];
}

function howToKeep(errors) {
  const areBreaches = errors.length && errors.every(({ rule }) => isGameRule(rule));
  return areBreaches ? ` ${KEEP_AS_PLAYED}` : "";
}
