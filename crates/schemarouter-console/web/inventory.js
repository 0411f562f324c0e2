/** The list of snapshots and kept results, and the form that captures a file. */

/** @import {Fields, Snapshot} from "./api.js" */
import { call } from "./api.js";
import { button, fill, find, guarded, make, notify, onSubmit, quiet } from "./dom.js";
import { change, on, show, state } from "./store.js";

const RESULT_KINDS = ["json", "table", "text", "structure"];

const form = find("capture", HTMLFormElement);
const replace = find("replace", HTMLButtonElement);

export function startInventory() {
  on("change", render);
  onSubmit(form, (event) => capture(event.submitter === replace ? state.open : undefined));
  find("fixtures", HTMLButtonElement).onclick = guarded(() => change("load_fixtures"));
}

function render() {
  const list = find("snapshots", HTMLElement);
  const hadFocus = list.contains(document.activeElement);
  const unlisted = state.snapshotCount - state.snapshots.length;
  fill(
    list,
    unlisted > 0 && make("li", "quiet", `${unlisted} older ones are not listed.`),
    ...state.snapshots.map(snapshotItem),
  );
  if (hadFocus)
    /** @type {HTMLElement | null} */ (list.querySelector("[aria-current=true]"))?.focus();
  const results = state.receipts.toReversed().flatMap((receipt) => receipt.results);
  fill(find("results", HTMLElement), ...results.map(resultItem));
  find("kept", HTMLElement).hidden = results.length === 0;
  replace.disabled = !state.open;
}

/** @param {Snapshot} snapshot */
function snapshotItem(snapshot) {
  const content = [
    make("span", "clip", snapshot.name),
    quiet(`${snapshot.kind} · ${size(snapshot.bytes)}`),
  ];
  const item = button(content, () => show(snapshot), "item");
  item.ariaCurrent = String(snapshot.id === state.open?.id);
  return make("li", {}, item);
}

/** @param {Fields} result */
function resultItem({ id, route, bytes, partial, attachmentsDigest }) {
  const snapshotAs = (/** @type {string} */ kind) =>
    button(
      kind,
      async () => show(await call("snapshot_resource", { resource_id: id, kind })),
      "badge accent",
      `Snapshot as ${kind}`,
    );
  const kinds = attachmentsDigest ? [...RESULT_KINDS, "image"] : RESULT_KINDS;
  const discard = () =>
    confirm(`Delete the run of ${route}?`) && change("delete_run", { run_id: id });
  return make(
    "li",
    { className: "card note", title: id },
    make("span", {}, route, quiet(` ${size(bytes)}${partial ? ", first pages" : ""}`)),
    make("span", "row", ...kinds.map(snapshotAs), button("✕", discard, "badge", "Delete this run")),
  );
}

/** @param {Snapshot | undefined} replaced */
async function capture(replaced) {
  /** @type {Fields} */
  const given = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
  // One file's `header_row` would silently drop the first rows of the next.
  form.filename.addEventListener("input", clearReadingOptions, { once: true });
  const snapshot = await call("capture_inspection", {
    ...given,
    // A path that was copied from a file manager comes in quotes.
    filename: given.filename.trim().replace(/^"(.*)"$/, "$1"),
    delimiter: given.delimiter?.replace("\\t", "\t"),
    header_row: given.header_row && Number(given.header_row),
    units_row: "units_row" in given,
    unnamed_columns: "unnamed_columns" in given,
    literal_quotes: "literal_quotes" in given,
    resource_id: replaced?.id,
    expected_revision: replaced?.revision,
  });
  await show(snapshot);
  notify("good", `${replaced ? "Replaced with" : "Captured"} ${snapshot.name}.`);
}

function clearReadingOptions() {
  for (const input of form.querySelector("details")?.querySelectorAll("input") ?? []) {
    if (input.type === "checkbox") input.checked = false;
    else input.value = "";
  }
}

/** @param {number} bytes */
function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
