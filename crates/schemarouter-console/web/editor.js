/** The plan request, as source and as properties. The service keeps the one history of both. */

/** @import {Fields} from "./api.js" */
import { call, Fault, parseExactly } from "./api.js";
import { find, guarded, make, notify } from "./dom.js";
import { previewPlan } from "./plan.js";
import { refresh } from "./store.js";

/** Typing that pauses for this long becomes one step of the history. */
const PAUSE_MILLISECONDS = 500;
const LISTS = ["fields", "tools"];

const source = find("source", HTMLTextAreaElement);
const properties = find("properties", HTMLFieldSetElement);
const inputs = [...properties.querySelectorAll("input")];
const [undo, redo, run] = ["undo", "redo", "run"].map((id) => find(id, HTMLButtonElement));

let saved = { revision: 0, source: "", canUndo: false, canRedo: false };
/** @type {Promise<unknown>} Edits go one at a time, since each names the revision before it. */
let queue = Promise.resolve();
/** @type {Map<HTMLInputElement | HTMLTextAreaElement, number>} Controls with unsaved typing, and their timers. */
const unsaved = new Map();

let [isReady, isRunning] = [false, false];

export async function startEditor() {
  for (const control of [source, ...inputs]) {
    control.oninput = () => {
      clearTimeout(unsaved.get(control));
      unsaved.set(
        control,
        setTimeout(
          guarded(() => save(control, false)),
          PAUSE_MILLISECONDS,
        ),
      );
      if (control === source) showPlan(source.value);
    };
    control.onblur = guarded(() => save(control, true));
  }
  undo.onclick = guarded(() => step("undo"));
  redo.onclick = guarded(() => step("redo"));
  run.onclick = guarded(runAndKeep);
  find("editor", HTMLElement).onkeydown = (event) => {
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    if (key !== "z" && key !== "y") return;
    event.preventDefault();
    guarded(step)(key === "y" || event.shiftKey ? "redo" : "undo");
  };
  addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());
  render(await call("document"));
}

/** @param {string} text */
async function showPlan(text) {
  isReady = (await previewPlan(text)) ?? isReady;
  run.disabled = isRunning || !isReady;
}

/** @type {(work: () => Promise<unknown>) => Promise<unknown>} */
function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

/** @type {(action: string, params: Fields, typedIn?: HTMLElement) => Promise<void>} */
async function edit(action, params, typedIn) {
  try {
    render(await call(action, { expected_revision: saved.revision, ...params }), typedIn);
  } catch (error) {
    // Another tab was first. What was typed stays, and its next saving goes over that.
    if (error instanceof Fault && error.code === "stale_revision")
      render(await call("document"), typedIn);
    throw error;
  }
}

/**
 * A control counts as unsaved until the service has its very text, so nothing else can be run in its place.
 * @type {(control: HTMLInputElement | HTMLTextAreaElement, isFinal: boolean) => Promise<unknown>}
 */
function save(control, isFinal) {
  clearTimeout(unsaved.get(control));
  return inTurn(async () => {
    if (!unsaved.has(control)) return;
    const typed = control.value;
    /** @type {Fields} */
    let params = { source: typed };
    try {
      if (control !== source) params = { name: control.name, value: typedValue(control) };
    } catch {
      if (!isFinal) return;
      throw new Fault({
        message: `\`${control.name}\` is not JSON, so it was not saved`,
        hint: 'write it as {"name": "value"}',
      });
    }
    await edit(control === source ? "edit_source" : "set_property", params, control);
    if (control.value === typed) unsaved.delete(control);
  });
}

async function saveAll() {
  await Promise.all([...unsaved.keys()].map((control) => save(control, true)));
}

/** @param {"undo" | "redo"} action */
async function step(action) {
  await saveAll();
  await inTurn(async () => (action === "undo" ? saved.canUndo : saved.canRedo) && edit(action, {}));
}

/** @param {{name: string, value: string}} input */
function typedValue({ name, value }) {
  if (!value.trim()) return null;
  if (LISTS.includes(name)) return value.split(",").flatMap((item) => item.trim() || []);
  return name === "query" ? value : parseExactly(value);
}

/** @type {(document: typeof saved, typedIn?: HTMLElement) => void} */
function render(document, typedIn) {
  saved = document;
  const isFree = (/** @type {any} */ control) => control !== typedIn && !unsaved.has(control);
  if (isFree(source)) source.value = saved.source;
  [undo.disabled, redo.disabled] = [!saved.canUndo, !saved.canRedo];
  const members = membersOf(saved.source);
  properties.disabled = !members;
  find("revision", HTMLElement).textContent =
    `revision ${saved.revision}${members ? "" : " · draft"}`;
  for (const input of members ? inputs.filter(isFree) : []) {
    const value = members?.[input.name] ?? "";
    const text = Array.isArray(value) ? value.join(", ") : value;
    input.value = typeof text === "string" ? text : JSON.stringify(text);
  }
  showPlan(source.value);
}

/** @type {(text: string) => Fields | undefined} */
function membersOf(text) {
  try {
    return text.trimStart().startsWith("{") ? parseExactly(text) : undefined;
  } catch {
    return undefined;
  }
}

async function runAndKeep() {
  [isRunning, run.disabled] = [true, true];
  try {
    await saveAll();
    await queue;
    const { receipt, error, not_kept, results } = await call("run", {
      expected_revision: saved.revision,
    });
    await refresh();
    if (error ?? not_kept) throw new Fault(error ?? not_kept);
    const warnings = results.flatMap((/** @type {Fields} */ result) => result.warnings ?? []);
    const lines = warnings.map((/** @type {string} */ warning) => make("p", "quiet", warning));
    notify(
      lines.length ? "warn" : "good",
      `Kept under the receipt ${receipt?.runId ?? "that the list shows"}.`,
      ...lines,
    );
  } finally {
    [isRunning, run.disabled] = [false, !isReady];
  }
}
