// What an editor has typed or sent. It outlives a reload, and is sent until the server answers.
import { call, make, newKey, report } from "./api.js";

const RETRY_MS = 3000;
const { api, character } = document.getElementById("desk").dataset;
const name = `manuscript ${api} ${character}`;

function remembered() {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

/** The `run` that is selected, the open `draft`, the typed `matter`, and the `pending` request. */
export const kept = { matter: {}, ...remembered() };

export function keep() {
  // A picture may not fit where the words do.
  for (const state of [kept, { ...kept, pending: null }]) {
    try {
      return sessionStorage.setItem(name, JSON.stringify(state));
    } catch {
      // The page itself still has it.
    }
  }
}

export const say = (words, className = "") => report(make("ul", {}, make("li", { className }, words)));

/** `about` comes back with the answer, which may be after a reload. */
export function post(leaf, body, about) {
  kept.pending = { leaf, body, key: newKey(), ...about };
  keep();
}

/** Resolves once the pending request is stored or refused. Its key makes it safe to repeat. */
export async function deliver() {
  const { leaf, body, key } = kept.pending;
  say("Saving…");
  for (;;) {
    const answer = await call("POST", `${api.replace("/api/v1", "")}/${leaf}`, {
      // As a file, a picture has no time limit.
      body: body.changes?.some((each) => each.picture) ? new Blob([JSON.stringify(body)]) : body,
      query: character ? { character } : {},
      headers: { "Idempotency-Key": key, "Content-Type": "application/json" },
    });
    if (![0, 502, 503, 504, 507].includes(answer.status)) return answer;
    const cause = answer.status === 507 ? "the server’s disk is full" : "the server cannot be reached";
    say(`Not saved yet: ${cause}. Nothing you typed is lost, and it will be sent again.`, "error");
    await new Promise((resume) => {
      setTimeout(resume, RETRY_MS);
      addEventListener("online", resume, { once: true });
    });
  }
}

export function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
