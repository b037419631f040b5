// How the story is read: as play or as notation, and with its spoilers covered. A classic script, as replay.js is.
(() => {
  "use strict";
  const [board, notation] = ["board", "notation"].map((id) => document.getElementById(id));
  const KEY = "tuonela.notation";

  function showNotation(on) {
    board.classList.toggle("notation", on);
    notation.setAttribute("aria-pressed", String(on));
    board.dispatchEvent(new Event("reflowed"));
  }

  // A browser may refuse storage, above all to a file. The switch then lasts as long as the page.
  try {
    showNotation(localStorage.getItem(KEY) === "true");
  } catch {}
  notation.addEventListener("click", () => {
    const on = !board.classList.contains("notation");
    showNotation(on);
    try {
      localStorage.setItem(KEY, String(on));
    } catch {}
  });

  function uncover(event) {
    const spoiler = event.target.closest(".spoiler[role]");
    if (!spoiler || (event.key && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    for (const name of ["role", "tabindex", "aria-label"]) spoiler.removeAttribute(name);
  }
  for (const type of ["click", "keydown"]) board.addEventListener(type, uncover, { capture: true });
})();
