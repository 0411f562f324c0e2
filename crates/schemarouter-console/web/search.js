/** Searching the open snapshot. */

/** @import {Fields, Snapshot} from "./api.js" */
import { ask, turns } from "./api.js";
import { button, fill, make, onSubmit } from "./dom.js";
import { tell } from "./store.js";

/** @param {Snapshot} snapshot */
export function searchBox(snapshot) {
  const hits = make("div", { className: "hits", hidden: true });
  const input = make("input", {
    type: "search",
    placeholder: "Find…",
    ariaLabel: "Find",
    size: 16,
  });
  const form = make("form", {}, input);
  const takeTurn = turns();

  /** @param {number} offset */
  async function list(offset) {
    const isLast = takeTurn();
    const page = await ask(snapshot, "find_in_snapshot", { query: input.value, offset });
    if (!isLast()) return;
    const hit = (/** @type {Fields} */ { selection, preview }) =>
      button(
        `${selection.pointer ?? selection.rowStart ?? selection.start}: ${preview}`,
        () => tell("reveal", selection),
        "plain clip mono",
      );
    fill(
      hits,
      ...page.hits.map(hit),
      page.hits.length === 0 && make("p", "quiet padded", "No match."),
      page.nextOffset !== null && button("Further matches", () => list(page.nextOffset), "plain"),
    );
    hits.hidden = false;
    if (page.hits.length) tell("reveal", page.hits[0].selection);
  }

  onSubmit(form, () => input.value && list(0));
  input.oninput = () => {
    hits.hidden = true;
  };
  return { form, hits };
}
