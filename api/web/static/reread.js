// Reading a stored export again: first its preview, and then the amendment.
import { make, root } from "./api.js";
import { failure } from "./import_report.js";
import { sendFile } from "./job.js";
import { changesAnything, previewed } from "./preview.js";

/** Offers to read this upload again. The result then replaces the offer. */
export function offerReread({ body, query }) {
  const place = make("div", {});
  const button = (label, dryRun) =>
    make(
      "p",
      {},
      make("button", { type: "button", className: dryRun ? "plain" : "", onclick: () => reread(dryRun) }, label),
    );

  async function reread(dryRun) {
    const again = {
      body,
      query: [...query, ["reread", true], ["dry_run", dryRun]],
      about: { name: body.name, dryRun },
    };
    const { ok, data } = await sendFile("/sessions", again, (element) => place.replaceChildren(element));
    if (!ok) return place.replaceChildren(...failure(data));
    const changed = data.amendments.filter(changesAnything);
    if (!changed.length)
      place.replaceChildren(make("p", {}, "It reads the same as its session. Nothing would change."));
    else if (dryRun)
      place.replaceChildren(...changed.flatMap((preview) => previewed(preview)), button("Save as an amendment", false));
    else
      place.replaceChildren(
        ...changed.map(({ id, revision }) =>
          make("p", {}, "Stored as ", make("a", { href: `${root}/sessions/${id}` }, `revision ${revision}`), "."),
        ),
      );
  }

  place.append(button("Read it again with today's reader", true));
  return place;
}
