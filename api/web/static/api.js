// Calling the JSON API, and showing what it says. Users' text only ever becomes text nodes.
import { forThePage } from "./advice.js";
import { tabStorage } from "./storage.js";
import { expectPage } from "./working.js";

export const root = document.body.dataset.root;

export const element = (id) => document.getElementById(id);

/** @param {Event} event */
export const targetOf = (event) => /** @type {PageElement} */ (event.target);

// Once a click has written or asked something, the rest of its double click is dropped, whatever
// button has come under the pointer by then.
let clickActed = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) clickActed = false;
    if (!clickActed || !targetOf(event).closest("button")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  { capture: true },
);

/**
 * Resolves to {ok, status, data, headers}. A status of 0 means that no answer came.
 * @param {string} method
 * @param {string} path
 * @param {{body?: any, query?: any, headers?: Record<string, string>, signal?: AbortSignal, writes?: boolean}} options
 */
export async function call(method, path, { body, query, headers, signal, writes = method !== "GET" } = {}) {
  clickActed ||= writes;
  const raw = body instanceof Blob || body instanceof FormData;
  const type = body instanceof FormData ? {} : { "Content-Type": raw ? "text/markdown" : "application/json" };
  try {
    const response = await fetch(`${root}/api/v1${path}?${new URLSearchParams(query)}`, {
      method,
      body: raw ? body : JSON.stringify(body),
      headers: { "X-Tuonela": "1", ...type, ...headers },
      signal: raw ? signal : AbortSignal.timeout(60000),
    });
    const data = response.status === 204 ? null : await response.json();
    if (data?.detail) data.detail = forThePage(data.detail, data.advice);
    if (response.status === 401)
      data.detail = "You are signed out, or your link was revoked. Nothing you typed is lost.";
    return { ok: response.ok, status: response.status, data, headers: response.headers };
  } catch {
    return { ok: false, status: 0, data: { detail: "The server cannot be reached. Nothing you typed is lost." } };
  }
}

// `crypto.randomUUID` is missing on plain HTTP, which a table on a home network will use.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function report(...children) {
  element("problems").replaceChildren(...children);
}

/** Whether a code is a rule of the game, such as K6, and not LOG or INPUT. */
export const isGameRule = (rule) => /\d$/.test(rule);

const MOST_PLACES = 12;

function places(what, numbers, draw) {
  const all = [...new Set(numbers.filter(Boolean))];
  const shown = all.slice(0, MOST_PLACES).flatMap((place, at) => [at ? ", " : "", draw(place)]);
  return all.length ? [what, ...shown, all.length > MOST_PLACES ? ` and ${all.length - MOST_PLACES} more ` : " "] : [];
}

/** Lists each problem once, with all its places. With a `textarea`, a line number selects its line. */
export function problemList(problems, className, textarea, { steps = false } = {}) {
  const alike = new Map();
  for (const problem of problems) {
    const key = `${problem.rule} ${problem.message}`;
    if (!alike.has(key)) alike.set(key, []);
    alike.get(key).push(problem);
  }
  const items = [...alike.values()].map((same) => {
    const [{ rule, message, advice }] = same;
    const lines = textarea
      ? places(
          "",
          same.map(({ line }) => line),
          (line) => lineButton(textarea, line),
        )
      : [];
    const numbers = steps
      ? places(
          same.length > 1 ? "Steps " : "Step ",
          same.map(({ step }) => step),
          String,
        )
      : [];
    const cited = isGameRule(rule) ? [make("b", {}, rule), " "] : [];
    return make(
      "li",
      { className },
      ...lines,
      ...(numbers.length ? [...numbers, "· "] : []),
      ...cited,
      forThePage(message, advice),
    );
  });
  return make("ul", {}, ...items);
}

export function reportFailure({ errors = null, detail }, textarea) {
  if (errors) report(problemList(errors, "error", textarea), make("p", {}, "Nothing was stored."));
  else report(make("ul", {}, make("li", { className: "error" }, detail)));
}

function lineButton(textarea, line) {
  const onclick = () => {
    const lines = textarea.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, before) => sum + before.length + 1, 0);
    textarea.setSelectionRange(start, start);
    textarea.focus();
    textarea.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  };
  return make("button", { type: "button", className: "quiet", onclick }, `Line ${line}`);
}

async function unlessBusy(control, work) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await work();
  } finally {
    control.ariaBusy = "false";
  }
}

/** Runs `handle` with the pressed button's value, and lets only one submission run at a time. */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    unlessBusy(form, () => handle(event.submitter?.value));
  });
}

/** Runs `handle` with the pressed button, one press at a time. `control` is the button, or holds it. */
export function onPress(control, handle) {
  control?.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) unlessBusy(control, () => handle(button));
  });
}

/** Goes to another page. A handler that returns this stays busy until Back brings the page again. */
export function leaveFor(address) {
  expectPage();
  location.assign(address);
  return new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
}

/** Asks before what cannot be undone. Resolves to whether the button called `verb` was pressed. */
export function confirmed(question, verb) {
  clickActed = true;
  const buttons = [
    make("button", { value: "yes" }, verb),
    " ",
    make("button", { className: "plain", autofocus: true }, "Cancel"),
  ];
  const dialog = make(
    "dialog",
    { ariaLabel: question },
    make("form", { method: "dialog" }, make("p", {}, question), ...buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}

/** Keeps what is typed in a field through a reload, until the result is called. */
export function keepDraft(field, name) {
  field.value = tabStorage.read(name) ?? field.value;
  field.addEventListener("input", () => tabStorage.write(name, field.value));
  return () => tabStorage.write(name, null);
}
