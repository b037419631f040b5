import { root } from "./api.js";

document.getElementById("sign-out")?.addEventListener("click", async () => {
  await fetch(`${root}/signout`, { method: "POST", headers: { "X-Tuonela": "1" } });
  location = `${root}/signin`;
});
