import { root } from "./api.js";

document.getElementById("sign-out")?.addEventListener("click", async () => {
  await fetch(`${root}/signout`, { method: "POST", headers: { "X-Tuonela": "1" } });
  location = `${root}/signin`;
});

for (const menu of document.querySelectorAll("details.menu")) {
  addEventListener("click", ({ target }) => (menu.open &&= menu.contains(target)));
  addEventListener("keydown", ({ key }) => (menu.open &&= key !== "Escape"));
}
