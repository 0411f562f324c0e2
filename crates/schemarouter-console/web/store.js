/** What the service holds, as far as the panels show it. */

/** @import {Fields, Snapshot} from "./api.js" */
import { ask, call, latest, turns } from "./api.js";

const MOST_LISTED = 100;

/**
 * @typedef {object} Viewer
 * @property {Node[]} parts
 * @property {(selection: Fields) => unknown} reveal Shows a selection.
 */

export const state = {
  /** @type {{id: string, title: string, kinds: string[]}[]} */
  presets: [],
  preset: "",
  /** @type {Snapshot | undefined} */
  open: undefined,
  /** @type {Snapshot[]} */
  snapshots: [],
  snapshotCount: 0,
  /** @type {Fields[]} */
  references: [],
  /** @type {Fields[]} */
  contexts: [],
  /** @type {Fields[]} */
  receipts: [],
};

/** Tells of `change`, of a new reference (`referenced`), and of a selection to `reveal`. */
const events = new EventTarget();

/** @type {(name: string, listener: (detail: any) => unknown) => void} */
export const on = (name, listener) =>
  events.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));

/** @type {(name: string, detail?: unknown) => unknown} */
export const tell = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

const takeTurn = turns();

/** @param {{preset?: string, resource_id?: string}} choice */
export async function refresh(choice = {}) {
  const isLast = takeTurn();
  const chosen = await call("inspection_workspace", choice);
  const lists = ["inspection_resources", "selections", "contexts", "receipts"];
  const [snapshots, references, contexts, receipts] = await Promise.all(
    lists.map((list) => latest(list, MOST_LISTED)),
  );
  const used = [chosen.resource, ...references.items.map(({ target }) => target.resource)];
  const older = await olderSnapshots(used, snapshots);
  if (!isLast()) return;
  const before = JSON.stringify(state);
  Object.assign(state, {
    presets: chosen.presets,
    preset: chosen.preset,
    snapshots: [...older, ...snapshots.items],
    snapshotCount: snapshots.total,
    references: references.items,
    contexts: contexts.items,
    receipts: receipts.items,
  });
  const shown = shownIn(state.preset);
  state.open = shown.find(({ id }) => id === chosen.resource) ?? shown[0];
  if (JSON.stringify(state) !== before) tell("change");
}

/**
 * The snapshots among `ids` that are too old to be listed.
 * @param {(string | null)[]} ids
 * @param {{items: Snapshot[], total: number}} listed
 */
async function olderSnapshots(ids, { items, total }) {
  const missing = ids.filter((id) => id && !items.some((snapshot) => snapshot.id === id));
  if (!missing.length) return [];
  return (await latest("inspection_resources", total)).items.filter(({ id }) =>
    missing.includes(id),
  );
}

/** @param {string} preset */
function shownIn(preset) {
  const kinds = state.presets.find(({ id }) => id === preset)?.kinds;
  return state.snapshots.filter(({ kind }) => kinds?.includes(kind));
}

/**
 * Opens a snapshot, in the preset that shows its kind.
 * @param {Snapshot} snapshot
 */
export function show({ id, kind }) {
  return refresh({
    preset: state.presets.find(({ kinds }) => kinds.includes(kind))?.id,
    resource_id: id,
  });
}

/**
 * Calls a method that changes the workspace.
 * @param {string} action
 * @param {Fields} params
 */
export async function change(action, params = {}) {
  const result = await call(action, params);
  await refresh();
  return result;
}

/** @type {(snapshot: Snapshot, kind: string, selection: Fields | undefined) => Promise<void>} */
export async function reference(snapshot, kind, selection) {
  const { id } = await ask(snapshot, "reference_snapshot", { kind, selection });
  await refresh();
  tell("referenced", id);
}
