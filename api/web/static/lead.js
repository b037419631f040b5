// Leading a replay, and following whoever does. The leader's step comes with each pulse.
import { make, newKey, onPress } from "./api.js";

const board = document.getElementById("board");
const offer = document.getElementById("lead");
const path = `${location.pathname}/lead`;
const RENEW_MS = 20000;

const words = make("span", { role: "status" });
const link = make("a", { href: `${location.pathname}?follow=1` }, "Link for followers");
const button = make("button", { type: "button", className: "quiet" });
const bar = make("p", { className: "leading", hidden: true }, words, link, button);
board.before(bar);

// Both outlast a reload, or a change of viewer.
let key = sessionStorage.getItem(path);
let following = new URLSearchParams(location.search).has("follow");
let leadersStep = null;
let hasLeft = false;
let sending = Promise.resolve();
let told = null;

function state() {
  if (key) return ["You are leading.", "Stop leading"];
  if (following)
    return [leadersStep === null ? "Waiting for someone to lead." : "You are following the leader.", "Leave"];
  return leadersStep === null ? [] : ["Someone is leading this replay.", hasLeft ? "Rejoin" : "Follow"];
}

function show() {
  const [sentence = "", action = ""] = state();
  if (words.textContent !== sentence) words.textContent = sentence;
  if (button.textContent !== action) button.textContent = action;
  bar.hidden = !sentence;
  link.hidden = !key;
  offer.hidden = Boolean(key) || leadersStep !== null;
  if (following && !key && leadersStep !== null) board.dispatchEvent(new CustomEvent("led", { detail: leadersStep }));
}

function follow(on) {
  hasLeft ||= following && !on;
  following = on;
  const address = new URL(location.href);
  if (on) address.searchParams.set("follow", "1");
  else address.searchParams.delete("follow");
  history.replaceState(history.state, "", address);
  show();
}

function hold(newOne) {
  key = newOne;
  told = null;
  if (key) sessionStorage.setItem(path, key);
  else sessionStorage.removeItem(path);
  show();
}

// This avoids `call`, which would take a leader's quick steps for a double click.
function send(method, query, ownKey) {
  const headers = { "X-Tuonela": "1", "Content-Type": "application/json" };
  const request = { method, headers, body: JSON.stringify({ key: ownKey }), signal: AbortSignal.timeout(10000) };
  return fetch(`${path}?${query}`, request).then(
    ({ status }) => status,
    () => 0,
  );
}

/** Sends one step at a time, so that an earlier one cannot arrive after a later one. */
function tell() {
  sending = sending.then(async () => {
    const query = `of=${board.dataset.revision}&step=${board.dataset.step}`;
    if (!key || (told?.query === query && Date.now() - told.at < RENEW_MS)) return;
    const status = await send("PUT", query, key);
    if (status === 204) told = { query, at: Date.now() };
    if (status === 409) hold(null);
  });
}

async function stop() {
  const was = key;
  hold(null);
  sending = sending.then(async () => {
    await send("DELETE", "", was);
  });
  await sending;
  leadersStep = null;
  show();
}

onPress(offer, () => {
  offer.closest("details").open = false;
  if (following) follow(false);
  hold(newKey());
  tell();
});
onPress(button, () => (key ? stop() : follow(!following)));
board.addEventListener("stepped", () => following && leadersStep !== null && follow(false));
board.addEventListener("pulsed", ({ detail }) => {
  leadersStep = detail.lead;
  show();
  tell();
});
new MutationObserver(tell).observe(board, { attributeFilter: ["data-step"] });
show();
