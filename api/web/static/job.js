// A long request: showing how far it has come, and sending it again while the server's queue is full.
import { call, make, newKey } from "./api.js";

const POLL_MS = 600;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const waiting = (place) => (place === 1 ? "Waiting: yours is next" : `Waiting behind ${place - 1} more`);

/** `element` shows its progress. It says `first` until the server has more to tell. */
export function newJob(first) {
  const key = newKey();
  const words = make("span", {}, first);
  const bar = make("progress", { ariaLabel: "Progress" });
  const figure = make("span", { ariaHidden: "true" }); // or a screen reader would say each one

  function say(text, percent = null) {
    if (words.textContent !== text) words.textContent = text;
    if (percent === null) bar.removeAttribute("value");
    else bar.value = percent / 100;
    figure.textContent = percent === null ? "" : `${percent}%`;
  }

  /** Shows what the server says of it, until `work` is settled. */
  async function follow(work) {
    let going = true;
    (async () => {
      for (await pause(POLL_MS); going; await pause(POLL_MS)) {
        const { ok, data } = await call("GET", "/jobs", { query: { job: key } });
        const [now] = going && ok ? data : [];
        if (now) say(now.place ? waiting(now.place) : now.stage, now.percent);
      }
    })();
    return work.finally(() => (going = false));
  }

  /** `send` makes the request with this job's key, and resolves to something with `headers`. */
  async function run(send) {
    for (;;) {
      const answer = await follow(send(key));
      if (answer.headers?.get("Tuonela-Queue") !== "full") return answer;
      say("The server is busy. This will start when there is room");
      await pause(1000 * answer.headers.get("Retry-After"));
    }
  }

  return { key, follow, run, element: make("p", { className: "job" }, bar, words, figure) };
}

/** Sends a file to be imported or checked. `show` is handed the element with its progress. */
export function sendFile(path, { body, query }, show) {
  const job = newJob("Sending the file");
  show(job.element);
  return job.run((key) => call("POST", path, { body, query: [...query, ["job", key]] }));
}
