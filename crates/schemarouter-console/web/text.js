/** Text, a page at a time, and spans of it. */

/** @import {Snapshot} from "./api.js" */
/** @import {Viewer} from "./store.js" */
import { ask, turns } from "./api.js";
import { button, fill, gap, labelled, make, numberInput, pager } from "./dom.js";
import { reference } from "./store.js";

/** How much is shown before a span that is not on the current page. */
const LEAD_CHARACTERS = 400;

/**
 * For each position in a text box that shows `source`, the code point there. The box counts UTF-16
 * units and turns CRLF into LF; a position inside a surrogate pair belongs to its character.
 * @param {string} source
 */
function codePointsByPosition(source) {
  const offsets = [];
  const characters = [...source];
  characters.forEach((character, offset) => {
    if (character === "\n" && characters[offset - 1] === "\r") return;
    for (let unit = 0; unit < character.length; unit++) offsets.push(offset);
  });
  offsets.push(characters.length);
  return offsets;
}

/** @type {(snapshot: Snapshot) => Promise<Viewer>} */
export async function textViewer(snapshot) {
  const gutter = make("pre", { ariaHidden: "true" });
  // A text box shows its selection only while it has the focus, so the span is marked behind it.
  const backdrop = make("div", { ariaHidden: "true", inert: true });
  // Not `readOnly`, which would take the caret from those who select by keyboard.
  const box = make("textarea", {
    wrap: "off",
    spellcheck: false,
    ariaLabel: "Text",
    ariaReadOnly: "true",
    inputMode: "none",
  });
  const [start, end] = ["Span start", "Span end"].map((name) => numberInput(name, mark));
  const span = () => ({ start: start.valueAsNumber, end: end.valueAsNumber });
  const add = button(
    "Reference selection",
    () => reference(snapshot, "text-span", span()),
    "primary",
  );
  const pages = pager(show);
  let page = { offset: 0, end: 0, text: "" };
  let offsets = [0];
  const takeTurn = turns();

  /** @param {number} offset A code point of the source, whose position in the box is wanted. */
  function position(offset) {
    const found = offsets.findIndex((own) => page.offset + own >= offset);
    return found < 0 ? box.value.length : found;
  }

  function mark() {
    add.disabled = !(span().start < span().end);
    const [from, to] = add.disabled ? [0, 0] : [position(span().start), position(span().end)];
    const { value } = box;
    fill(
      backdrop,
      value.slice(0, from),
      make("mark", {}, value.slice(from, to)),
      `${value.slice(to)}\n`,
    );
    backdrop.scrollTo(box.scrollLeft, box.scrollTop);
  }

  function takeSelection() {
    const [from, to] = [offsets[box.selectionStart], offsets[box.selectionEnd]];
    if (from < to) choose(page.offset + from, page.offset + to);
  }

  /** @type {(from: number, to: number) => void} */
  function choose(from, to) {
    [start.valueAsNumber, end.valueAsNumber] = [from, to];
    mark();
  }

  /** @param {number} offset */
  async function show(offset) {
    const isLast = takeTurn();
    const read = await ask(snapshot, "inspect_snapshot", { view: "text", offset });
    if (!isLast()) return;
    page = read;
    offsets = codePointsByPosition(page.text);
    box.value = page.text;
    box.setSelectionRange(0, 0);
    gutter.textContent = box.value
      .split("\n")
      .map((_, place) => read.line + place)
      .join("\n");
    box.scrollTop = 0;
    pages.update(offset, read.end, read.totalCharacters);
    mark();
  }

  box.onbeforeinput = (event) => event.preventDefault();
  // What an input method composes cannot be prevented.
  box.oninput = () => {
    box.value = page.text;
  };
  box.onscroll = () => {
    gutter.scrollTop = box.scrollTop;
    backdrop.scrollTo(box.scrollLeft, box.scrollTop);
  };
  box.onselect = takeSelection;
  box.onpointerup = takeSelection;
  box.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    takeSelection();
    add.click();
  };

  await show(0);
  return {
    parts: [
      make("div", "text", gutter, make("div", "sheet", backdrop, box)),
      make(
        "div",
        "bar foot",
        pages.element,
        gap(),
        labelled("Code points", start),
        labelled("to", end),
        add,
      ),
    ],
    async reveal(wanted) {
      if (wanted.start < page.offset || wanted.end > page.end)
        await show(Math.max(0, wanted.start - LEAD_CHARACTERS));
      const from = position(wanted.start);
      box.focus();
      box.setSelectionRange(from, from);
      choose(wanted.start, wanted.end);
      const { offsetLeft = 0, offsetTop = 0 } = backdrop.querySelector("mark") ?? {};
      const isInView = offsetLeft < box.clientWidth * 0.8;
      box.scrollTo(
        isInView ? 0 : offsetLeft - box.clientWidth / 3,
        offsetTop - box.clientHeight / 3,
      );
    },
  };
}
