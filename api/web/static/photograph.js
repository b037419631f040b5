import { call, onSubmit, reportFailure } from "./api.js";

const form = document.forms.namedItem("photograph");
const path = form.getAttribute("action").split("/api/v1")[1];

async function send(method, body) {
  const { ok, data } = await call(method, path, { body });
  if (ok) location.reload();
  else reportFailure(data);
}

form.elements.file.addEventListener("change", ({ target }) => target.files[0] && send("PUT", target.files[0]));
onSubmit(form, () => send("DELETE"));
