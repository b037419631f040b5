import { call, leaveFor, onSubmit, reportFailure, root } from "./api.js";
import { namesIn } from "./names.js";

const form = document.forms.namedItem("new");
const now = new Date();
form.elements.played.valueAsNumber = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate());

function showHouseRules() {
  for (const rules of form.querySelectorAll("fieldset")) {
    rules.hidden = rules.disabled = rules.dataset.game !== form.elements.game.value;
  }
}
form.elements.game.addEventListener("change", showHouseRules);
showHouseRules();

onSubmit(form, async () => {
  const fields = new FormData(form);
  const players = namesIn(fields.get("players"));
  const body = { ...Object.fromEntries(fields), players, house_rules: fields.getAll("house_rules") };
  const { ok, data } = await call("POST", "/sessions", { body });
  // Whoever starts a game that has a GM is most often the GM, and must not see the hands.
  const query = "gm" in form.elements.game.selectedOptions[0].dataset ? "?as=GM" : "";
  if (ok) return leaveFor(`${root}/sessions/${data.id}${query}`);
  reportFailure(data);
});
