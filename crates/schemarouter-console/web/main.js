/** Starts the console, and keeps the viewer on the open snapshot. */

/** @import {Snapshot} from "./api.js" */
/** @import {Viewer} from "./store.js" */
import { call, takeToken } from "./api.js";
import { startComposer } from "./composer.js";
import {
  badge,
  button,
  counted,
  explained,
  fill,
  find,
  gap,
  guarded,
  make,
  notify,
  quiet,
} from "./dom.js";
import { startEditor } from "./editor.js";
import { geometryViewer } from "./geometry.js";
import { imageViewer } from "./image.js";
import { startInventory } from "./inventory.js";
import { jsonViewer } from "./json.js";
import { searchBox } from "./search.js";
import { change, on, refresh, state } from "./store.js";
import { tableViewer } from "./table.js";
import { textViewer } from "./text.js";

/** @type {Record<string, (snapshot: Snapshot) => Promise<Viewer>>} */
const VIEWERS = {
  text: textViewer,
  json: jsonViewer,
  table: tableViewer,
  mesh: geometryViewer,
  structure: geometryViewer,
  image: imageViewer,
};
const SEARCHABLE = ["text", "json", "table"];

const panel = find("viewer", HTMLElement);
let shownKey = "";
/** @type {Promise<Viewer | undefined>} */
let viewer = Promise.resolve(undefined);

function showPresets() {
  const nav = find("presets", HTMLElement);
  if (!nav.children.length) {
    fill(
      nav,
      ...state.presets.map(({ id, title }) => button(title, () => refresh({ preset: id }))),
    );
  }
  state.presets.forEach(({ id }, place) => {
    nav.children[place].ariaPressed = String(id === state.preset);
  });
}

function showOpenSnapshot() {
  const { open, preset } = state;
  const key = `${preset} ${open?.id} ${open?.revision}`;
  if (key === shownKey) return;
  shownKey = key;
  if (open) {
    viewer = openViewer(open, key);
    return;
  }
  const kinds = state.presets.find(({ id }) => id === preset)?.kinds.join(" or ");
  const advice = quiet("Capture a file, snapshot a kept result, or load the synthetic fixtures.");
  fill(panel, make("div", "empty", make("strong", "title", `No ${kinds} snapshot yet`), advice));
}

/** @type {(snapshot: Snapshot, key: string) => Promise<Viewer | undefined>} */
async function openViewer(snapshot, key) {
  const { id, name, kind, revision, provenance, notes } = snapshot;
  const search = SEARCHABLE.includes(kind) ? searchBox(snapshot) : undefined;
  const heading = make(
    "div",
    "bar",
    make(
      "strong",
      { className: "title clip", title: provenance.path ?? provenance.result ?? name },
      name,
    ),
    badge(provenance.source, provenance.source === "synthetic" ? "warn" : "good"),
    make("code", { className: "quiet", title: `Revision ${revision}` }, revision.slice(0, 12)),
    ...notes.map((note) => quiet(note)),
    gap(),
    search?.form,
    button(
      "Delete",
      () => confirm(`Delete ${name}?`) && change("delete_snapshot", { resource_id: id }),
      "plain",
    ),
  );
  fill(panel, heading, make("div", "empty", quiet("Reading…")));
  try {
    const opened = await VIEWERS[kind](snapshot);
    if (key === shownKey) fill(panel, heading, search?.hits, ...opened.parts);
    return opened;
  } catch (error) {
    if (key === shownKey) fill(panel, heading, make("div", "empty", ...explained(error)));
  }
}

async function verify() {
  const { revisions, runs, drift } = await call("verify");
  const sound = `Every digest matches: ${counted(revisions, "revision")} and ${counted(runs, "run")}.`;
  const drifted = drift.map((/** @type {{route: string}} */ { route }) =>
    make("p", "quiet", `The schema of ${route} has drifted.`),
  );
  notify(drift.length ? "warn" : "good", sound, ...drifted);
}

const start = guarded(async () => {
  takeToken();
  await refresh();
  await startEditor();
});

on("change", showPresets);
on("change", showOpenSnapshot);
on(
  "reveal",
  guarded(async (selection) => (await viewer)?.reveal(selection)),
);
find("verify", HTMLButtonElement).onclick = guarded(verify);
startInventory();
startComposer();
// After a restart on the same port, the new address differs only in its fragment.
addEventListener("hashchange", start);
// `--keep` may have added a run meanwhile. A failure shows at the next thing that the user does.
addEventListener("focus", () => refresh().catch(() => {}));
start();
