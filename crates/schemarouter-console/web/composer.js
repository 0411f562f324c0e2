/** Reference chips, and the request that is written around them. */

/** @import {Fields} from "./api.js" */
import { badge, button, fill, find, gap, make, notify, onSubmit, quiet } from "./dom.js";
import { openEvidence, summary } from "./evidence.js";
import { change, on, state } from "./store.js";

const draft = find("draft", HTMLTextAreaElement);

export function startComposer() {
  draft.value = sessionStorage.getItem("draft") ?? "";
  addEventListener("pagehide", () => sessionStorage.setItem("draft", draft.value));
  on("change", render);
  on("referenced", insert);
  onSubmit(find("compose", HTMLFormElement), save);
}

/** @param {string} id */
function insert(id) {
  const before = draft.value.slice(0, draft.selectionStart);
  draft.setRangeText(
    `${/\S$/.test(before) ? " " : ""}[${id}] `,
    before.length,
    before.length,
    "end",
  );
}

let isSaving = false;

async function save() {
  if (isSaving) return;
  const written = draft.value;
  // Splitting on a group puts the references at the odd places.
  const pieces = written.split(/\[(ref[A-Z]+)\]/);
  const segments = pieces.flatMap((piece, place) =>
    piece ? [{ [place % 2 ? "reference" : "text"]: piece }] : [],
  );
  isSaving = true;
  try {
    const { id } = await change("save_context", { segments });
    if (draft.value.startsWith(written)) draft.value = draft.value.slice(written.length);
    notify("good", `Saved as ${id}.`);
  } finally {
    isSaving = false;
  }
}

function render() {
  const chips = state.references.toReversed().map(chip);
  const advice = make(
    "li",
    "quiet",
    "Select text, cells, samples, a face or a pixel, and reference it.",
  );
  fill(find("chips", HTMLElement), ...(chips.length ? chips : [advice]));
  fill(find("contexts", HTMLElement), ...state.contexts.toReversed().map(savedRequest));
}

/** @param {Fields} reference */
function chip(reference) {
  const { id, stale, target } = reference;
  const name =
    state.snapshots.find((snapshot) => snapshot.id === target.resource)?.name ?? target.resource;
  const content = [
    make("span", "row", badge(id, "accent"), make("span", "clip", summary(reference))),
    make("span", "row", stale && badge("stale", "warn"), make("span", "quiet clip", name)),
  ];
  return make(
    "li",
    "row",
    button(content, () => openEvidence(id), stale ? "item stale" : "item"),
    button("+", () => insert(id), "plain", `Insert ${id}`),
  );
}

/** @param {Fields} context */
function savedRequest({ id, savedAt, segments }) {
  const part = (/** @type {Fields} */ { text, reference }) => {
    const isStale = state.references.find((own) => own.id === reference)?.stale;
    return (
      text ??
      button(
        isStale ? `${reference} stale` : reference,
        () => openEvidence(reference),
        isStale ? "badge warn" : "badge accent",
      )
    );
  };
  const when = new Date(savedAt).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const discard = () => confirm(`Delete ${id}?`) && change("delete_context", { context_id: id });
  return make(
    "li",
    "card note",
    make("p", {}, ...segments.map(part)),
    make("span", "row", quiet(when), gap(), button("✕", discard, "plain", `Delete ${id}`)),
  );
}
