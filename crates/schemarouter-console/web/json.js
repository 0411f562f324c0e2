/** JSON, one level at a time, and pointers into it. */

/** @import {Fields, Snapshot} from "./api.js" */
/** @import {Viewer} from "./store.js" */
import { ask, turns } from "./api.js";
import { button, explained, fill, gap, labelled, make, onSubmit, pager } from "./dom.js";
import { reference } from "./store.js";

const MEMBERS_A_PAGE = 100;
const PREVIEW_CHARACTERS = 200;

/** @type {(snapshot: Snapshot) => Promise<Viewer>} */
export async function jsonViewer(snapshot) {
  const body = make("div", "scroll");
  const input = make("input", { className: "mono", placeholder: "the whole value", size: 26 });
  const form = make("form", {}, labelled("Pointer", input));
  let current = "";
  const takeTurn = turns();
  const pages = pager((offset) => show(current, offset));
  const up = button("Up", () => show(current.slice(0, current.lastIndexOf("/"))));

  /** @param {Fields} member */
  function row({ key, pointer, kind, value }) {
    const preview =
      value === undefined ? `a large ${kind}` : JSON.stringify(value).slice(0, PREVIEW_CHARACTERS);
    const name = button(String(key), () => show(pointer), "plain mono");
    return make("tr", {}, make("th", {}, name), make("td", "mono", preview));
  }

  /** @type {(pointer: string, offset?: number) => Promise<void>} */
  async function show(pointer, offset = 0) {
    // A value that is too large to show can still be referenced.
    input.value = pointer;
    const isLast = takeTurn();
    const page = await ask(snapshot, "inspect_snapshot", {
      view: "json",
      pointer,
      offset,
      limit: MEMBERS_A_PAGE,
    });
    if (!isLast()) return;
    const members = page.items ?? membersOf(page.value, pointer);
    const hadFocus = body.contains(document.activeElement);
    current = pointer;
    up.disabled = pointer === "";
    fill(
      body,
      members.length
        ? make("table", {}, ...members.map(row))
        : make("pre", "padded", JSON.stringify(page.value)),
    );
    pages.update(offset, offset + members.length, page.total ?? members.length);
    if (hadFocus) (body.querySelector("button") ?? up).focus();
  }

  onSubmit(form, () => show(input.value));
  await show("").catch((error) => fill(body, make("div", "padded", ...explained(error))));
  const add = button(
    "Reference value",
    () => reference(snapshot, "json-pointer", { pointer: input.value }),
    "primary",
  );
  return {
    parts: [body, make("div", "bar foot", up, pages.element, gap(), form, add)],
    reveal: ({ pointer }) => show(pointer),
  };
}

/** @type {(value: any, pointer: string) => Fields[]} */
function membersOf(value, pointer) {
  const hasMembers = /^[[{]/.test(JSON.stringify(value));
  return Object.entries(hasMembers ? value : {}).map(([key, member]) => ({
    key,
    pointer: `${pointer}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`,
    value: member,
  }));
}
