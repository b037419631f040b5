// Says what the choices would give as soon as they change, and how far each download has come.
import { forThePage } from "./advice.js";
import { make } from "./api.js";
import { newJob } from "./job.js";

const form = document.forms.namedItem("book");
const verdict = document.getElementById("verdict");
const choices = (button) =>
  String(new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)])));
const underway = new Set();
let asking, checked;

async function check() {
  asking?.abort();
  asking = new AbortController();
  const { signal } = asking;
  const asked = choices();
  const said = await fetch(`?${asked}&check`, { signal })
    .then((response) => (response.ok ? response.text() : ""))
    .catch(() => "");
  if (signal.aborted) return;
  verdict.innerHTML = said; // the server's own template, which escapes
  checked = said && !verdict.querySelector(".problem") && asked;
}

function withKey(address, key) {
  const url = new URL(address, location.href);
  url.searchParams.set("job", key);
  return url;
}

/** What went wrong, from a problem or from a page. */
async function failure(response) {
  const text = await response.text();
  if (response.headers.get("Content-Type")?.includes("json")) return forThePage(JSON.parse(text).detail);
  const page = new DOMParser().parseFromString(text, "text/html");
  return (
    page.querySelector("#verdict .problem, main > h1 + p")?.textContent ?? `The server answered ${response.status}.`
  );
}

async function save(address, job, signal) {
  const response = await job.run((key) => fetch(withKey(address, key), { signal }));
  const name = response.ok && response.headers.get("Content-Disposition")?.split("UTF-8''")[1];
  if (!name) return failure(response);
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Shows a job in `place`, for as long as `work` takes. That resolves to any failure, in words. */
async function showing(control, place, work) {
  if (underway.has(control)) return;
  underway.add(control);
  const job = newJob("Starting");
  const stop = new AbortController();
  const cancelled = new Promise((resolve) => stop.signal.addEventListener("abort", () => resolve()));
  if (control.form) job.element.prepend(make("b", {}, control.textContent));
  job.element.append(make("button", { type: "button", className: "quiet", onclick: () => stop.abort() }, "Cancel"));
  place.querySelector(".problem")?.remove();
  place.append(job.element);
  const problem = await Promise.race([cancelled, work(job, stop.signal).catch(() => "The server cannot be reached.")]);
  job.element.replaceWith(...(problem ? [make("p", { className: "problem" }, problem)] : []));
  underway.delete(control);
}

/** The story is a page with a policy of its own, so the browser must go there itself. */
function read(address, job, signal) {
  location.assign(withKey(address, job.key));
  return job.follow(
    new Promise((resolve) => {
      addEventListener("pageshow", () => resolve(), { once: true });
      signal.addEventListener("abort", () => resolve(window.stop()));
    }),
  );
}

// A browser would open some formats. Here every button but the first saves its file.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter;
  const address = `?${choices(button)}${checked === choices() ? "&checked" : ""}`;
  const work = button.matches(".plain") ? save : read;
  showing(button, document.getElementById("jobs"), (...job) => work(address, ...job));
});
for (const link of document.querySelectorAll(".downloads a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const address = new URL(link.href);
    if (link.matches("[data-talk]") && document.getElementById("table-talk").checked)
      address.searchParams.set("table_talk", "true");
    showing(link, link.parentElement.querySelector(".jobs"), (...job) => save(address, ...job));
  });
}
form.addEventListener("change", check);
addEventListener("pageshow", check);
