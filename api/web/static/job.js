// A long request, as a job: its progress, cancelling it, and picking it up after the page was closed.
import { call, make, newKey } from "./api.js";
import { browserStorage } from "./storage.js";

const POLL_MS = 400;
const STORED = "job ";
// Each character's Export page differs only in its query.
const thisPage = `${location.pathname} ${new URLSearchParams(location.search).get("character") ?? ""}`;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const waiting = (place) => (place === 1 ? "Waiting: yours is next" : `Waiting behind ${place - 1} more`);

/** Judges by the pace since `first`, and says nothing of less than a minute. */
function timeLeft(first, percent) {
  const minutes = Math.round((((Date.now() - first.at) / (percent - first.percent)) * (100 - percent)) / 60000);
  if (!(minutes >= 1 && Number.isFinite(minutes))) return "";
  return `, about ${minutes < 90 ? `${minutes} min` : `${Math.round(minutes / 30) / 2} hours`} left`;
}

export class Job {
  #words = make("span", {});
  #bar = make("progress", { ariaLabel: "Progress" });
  #figure = make("span", { ariaHidden: "true" }); // or a screen reader would say each one
  #stop = new AbortController();
  #first = null; // when this stage was first seen to advance, and to what

  /** `element` shows its progress. It says `first` until the server has more to tell. */
  constructor(first, key = newKey()) {
    this.key = key;
    this.signal = this.#stop.signal;
    const cancel = make("button", { type: "button", className: "quiet", onclick: () => this.#cancel() }, "Cancel");
    this.element = make("p", { className: "job" }, this.#bar, this.#words, this.#figure, cancel);
    this.#say(first);
  }

  /** The jobs that were left on this page and that the server still has, each with what `run` was told `about` it. */
  static async unfinished() {
    const found = [];
    for (const name of browserStorage.names().filter((name) => name.startsWith(STORED))) {
      const stored = browserStorage.read(name);
      if (stored?.page !== thisPage) continue;
      const job = new Job("Picking it up again", name.slice(STORED.length));
      const { ok, data } = await job.#ask("GET");
      if (ok && !data.length) job.#forget();
      else found.push({ job, about: stored.about });
    }
    return found;
  }

  /**
   * `send` makes the request, with the headers that it is given and this job's key. `fetchResult`
   * asks for /jobs/result. Resolves to what either of them answers, or to null if it is cancelled.
   */
  async run(send, fetchResult, about) {
    if (about) browserStorage.write(STORED + this.key, { page: thisPage, about });
    const answer = await this.#whenThereIsRoom(() => send({ Prefer: "respond-async" }));
    if (answer?.status === 202) return this.collect(fetchResult);
    if (answer?.status) this.#forget(); // with no answer at all, the page may only be closing
    return answer;
  }

  /** Makes a request that waits for its own answer. */
  wait(send) {
    return this.#whenThereIsRoom(() => send({}));
  }

  /** Waits for a job that has been started. */
  async collect(fetchResult) {
    while (!this.signal.aborted && (await this.#isUnfinished())) await pause(POLL_MS);
    return this.signal.aborted ? null : fetchResult();
  }

  /** Call this once the result has been used, so that neither the server nor the browser keeps it. */
  async close() {
    if (browserStorage.read(STORED + this.key)) await this.#ask("DELETE");
    this.#forget();
  }

  async #whenThereIsRoom(send) {
    while (!this.signal.aborted) {
      const answer = await this.#following(send());
      if (answer?.headers?.get("Tuonela-Queue") !== "full") return this.signal.aborted ? null : answer;
      this.#say("The server is busy. This will start when there is room");
      await pause(1000 * answer.headers.get("Retry-After"));
    }
    return null;
  }

  /** Shows what the server says of it, until `work` is settled. */
  async #following(work) {
    let going = true;
    (async () => {
      for (await pause(POLL_MS); going; await pause(POLL_MS)) {
        const { ok, data } = await this.#ask("GET");
        if (going && ok && data.length) this.#show(data.at(-1));
      }
    })();
    return work.finally(() => (going = false));
  }

  async #isUnfinished() {
    const { ok, status, data } = await this.#ask("GET");
    if (status === 0 || status >= 500) {
      this.#say("The server cannot be reached. Trying again");
      return true;
    }
    const latest = ok && data.at(-1);
    if (latest) this.#show(latest);
    return ["waiting", "running"].includes(latest?.state);
  }

  #ask(method) {
    return call(method, "/jobs", { query: { job: this.key }, writes: false });
  }

  #cancel() {
    this.#stop.abort();
    this.#forget();
    this.#ask("DELETE");
  }

  #forget() {
    browserStorage.write(STORED + this.key, null);
  }

  #show({ stage, percent, place }) {
    this.#say(place ? waiting(place) : stage, percent);
    if (!percent) this.#first = null;
    else if (this.#first?.stage !== stage) this.#first = { stage, percent, at: Date.now() };
    else this.#figure.textContent += timeLeft(this.#first, percent);
  }

  #say(text, percent = null) {
    if (this.#words.textContent !== text) this.#words.textContent = text;
    if (percent === null) this.#bar.removeAttribute("value");
    else this.#bar.value = percent / 100;
    this.#figure.textContent = percent === null ? "" : `${percent}%`;
  }
}

const CANCELLED = {
  ok: false,
  cancelled: true,
  data: { detail: "Cancelled. If any of it was stored first, importing it again does not double it." },
};
const jsonResult = (job) => () => call("GET", "/jobs/result", { query: { job: job.key } });

async function closed(job, answer) {
  if (answer?.status) await job.close();
  return answer ?? CANCELLED;
}

/** Sends a file to be imported or checked. `show` is handed the element with its progress. */
export async function sendFile(path, { body, query, about = {} }, show) {
  const job = new Job("Sending the file");
  show(job.element);
  const send = (headers) =>
    call("POST", path, { body, query: [...query, ["job", job.key]], headers, signal: job.signal });
  return closed(job, await job.run(send, jsonResult(job), { path, ...about }));
}

/** Makes a long request with a JSON answer. `first` is said until the server has more to tell. */
export async function runJob(method, path, { body = undefined, first }, show) {
  const job = new Job(first);
  show(job.element);
  const send = (headers) => call(method, path, { body, query: { job: job.key }, headers });
  return closed(job, await job.run(send, jsonResult(job), { path }));
}

/** The answer to a request that was made before the page was loaded. */
export const collectAnswer = async (job) => closed(job, await job.collect(jsonResult(job)));
