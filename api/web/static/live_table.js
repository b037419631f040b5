// The session on the replay page, as the scripts that record in it reach it.
import { call, make, report } from "./api.js";

const RETRY_MS = 1500;
const viewer = new URLSearchParams(location.search).get("as");

export const element = (id) => document.getElementById(id);
export const board = element("board");
export const session = `/sessions/${board.dataset.session}`;
export const seenAs = viewer ? { as: viewer } : {};
export const atTheEnd = () => board.dataset.step === element("scrubber").max;

/** A write is sent again, with the same key, until the server has answered it. */
export async function deliver(path, options, key) {
  for (;;) {
    const answer = await call("POST", session + path, {
      ...options,
      headers: { "Idempotency-Key": key, ...options.headers },
    });
    if (answer.status && answer.status < 502) return answer;
    const waiting =
      answer.status === 507
        ? "The server’s disk is full. This will be recorded, once, when there is room."
        : "No connection. This will be recorded, once, when it is back.";
    report(make("p", {}, waiting), make("p", { className: "line" }, options.body.text ?? ""));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** A function that gives one of the session's lists, and fetches it once for each new last step. */
function latest(path) {
  let edition = null;
  let asked = null;
  return async () => {
    const now = `${board.dataset.revision}.${element("scrubber").max}`;
    if (now !== edition) [edition, asked] = [now, call("GET", session + path, { query: seenAs })];
    const { ok, data } = await asked;
    if (!ok) edition = null;
    return ok ? data : [];
  };
}

export const latestForms = latest("/forms");
export const legalLines = latest("/suggestions");
