// Leading a replay, and following whoever does. The leader's step comes with each pulse.
import { make, newKey, onPress } from "./api.js";
import { browserStorage, tabStorage } from "./storage.js";

const board = document.getElementById("board");
const offer = document.getElementById("lead");
const path = `${location.pathname}/lead`;
const RENEW_MS = 20000;
const LAPSE_MS = 90000; // as on the server

const quiet = (label) => make("button", { type: "button", className: "quiet" }, label);
const words = make("span", { role: "status" });
const [copy, button] = [quiet("Copy the link for followers"), quiet("")];
const link = make("input", { readOnly: true, hidden: true, ariaLabel: "Link for followers" });
link.value = `${location.origin}${location.pathname}?follow=1`;
const bar = make("p", { className: "leading", hidden: true }, words, copy, link, button);
board.before(bar);

// The tab keeps the key through a reload, a change of viewer, and the campaign's other sessions.
// The browser keeps it too, so that another tab can resume before the lead has lapsed.
const name = `lead ${board.dataset.campaign || board.dataset.session}`;
const page = newKey();
let following = new URLSearchParams(location.search).has("follow");
let key = following ? null : tabStorage.read(name);
let leadersStep = null;
let hasLeft = false;
let sending = Promise.resolve();
let told = null;

function keyToResume() {
  const kept = browserStorage.read(name);
  return kept?.session === board.dataset.session && Date.now() - kept.at < LAPSE_MS ? kept.key : null;
}

/** What the bar says, its button, and what that does. */
function state() {
  if (key) return { sentence: "You are leading.", action: "Stop leading", act: stop };
  if (following) {
    const sentence = leadersStep === null ? "Waiting for someone to lead." : "You are following the leader.";
    return { sentence, action: "Leave", act: () => follow(false) };
  }
  if (leadersStep === null) return {};
  if (keyToResume() && !hasLeft)
    return { sentence: "You were leading this replay.", action: "Resume leading", act: resume };
  return {
    sentence: "Someone is leading this replay.",
    action: hasLeft ? "Rejoin" : "Follow",
    act: () => follow(true),
  };
}

const goToTheLeader = () => board.dispatchEvent(new CustomEvent("led", { detail: leadersStep }));

function show() {
  const { sentence = "", action = "" } = state();
  if (words.textContent !== sentence) words.textContent = sentence;
  if (button.textContent !== action) button.textContent = action;
  bar.hidden = !sentence;
  copy.hidden = !key;
  link.hidden ||= !key;
  offer.hidden = Boolean(key) || leadersStep !== null;
  const isLed = following && leadersStep !== null;
  board.classList.toggle("led", following);
  // The titles of the scenes to come would give them away.
  document.getElementById("scenes").toggleAttribute("disabled", isLed);
  if (isLed) goToTheLeader();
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
  tabStorage.write(name, key);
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
    if (status === 409) hold(null);
    if (status !== 204 || !key) return;
    told = { query, at: Date.now() };
    browserStorage.write(name, { key, page, session: board.dataset.session, at: told.at });
  });
}

/** The leader goes to where the room is, and not the room to wherever this tab happens to be. */
function resume() {
  const lead = () => {
    hold(keyToResume());
    tell();
  };
  if (Number(board.dataset.step) === leadersStep) return lead();
  new MutationObserver((_, watcher) => {
    watcher.disconnect();
    lead();
  }).observe(board, { attributeFilter: ["data-step"] });
  goToTheLeader();
}

async function stop() {
  const was = key;
  browserStorage.write(name, null);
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
onPress(button, () => state().act?.());
// Plain HTTP has no clipboard, so the link is also shown, selected.
onPress(copy, async () => {
  link.hidden = false;
  try {
    await navigator.clipboard.writeText(link.value);
    copy.textContent = "The link is copied";
  } catch {
    link.select();
    if (document.execCommand("copy")) copy.textContent = "The link is copied";
    copy.focus();
  }
});
board.addEventListener("stepped", () => following && leadersStep !== null && follow(false));
let isGoingOn = false;
board.addEventListener("pulsed", ({ detail: { lead, led_on_to: onward } }) => {
  if (following && onward && !isGoingOn) {
    isGoingOn = true;
    const address = new URL(onward, location.href);
    address.searchParams.set("follow", "1");
    location.replace(address);
  }
  leadersStep = lead;
  show();
  tell();
});
// Another tab has resumed the lead, and two must not pull the room to and fro.
addEventListener("storage", (event) => {
  if (key && event.key === name && JSON.parse(event.newValue)?.page !== page) hold(null);
});
addEventListener("pageshow", () => {
  told = null;
  tell();
});
new MutationObserver(tell).observe(board, { attributeFilter: ["data-step"] });
show();
