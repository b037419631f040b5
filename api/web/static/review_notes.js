// Showing readers the notes of a vault or a world that wait on the Review page.
import { call, confirmed, make, onPress } from "./api.js";

const section = document.getElementById("notes");

onPress(document.getElementById("show-notes"), async () => {
  if (!(await confirmed("Everyone with a link will be able to read these notes.", "Show them"))) return;
  const { ok, data } = await call("POST", `${document.getElementById("review").dataset.path}/review`);
  section
    .querySelector("[role=status]")
    .replaceChildren(make("p", {}, ok ? "Readers now get the notes." : data.detail));
  if (ok) section.querySelector("details").remove();
});
