/** Building elements. Strings only ever become text nodes, so no snapshot's content is markup. */

import { Fault } from "./api.js";

const NOTICE_MILLISECONDS = 4000;

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Partial<HTMLElementTagNameMap[T]> | string} properties Or only its classes.
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function make(tag, properties = {}, ...children) {
  const given = typeof properties === "string" ? { className: properties } : properties;
  return fill(Object.assign(document.createElement(tag), given), ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/**
 * An element of index.html.
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no #${id}`);
}

/**
 * @param {Child | Child[]} content
 * @param {() => unknown} action
 * @param {string} className
 * @param {string} [label] Its name, where the content is only a sign.
 */
export function button(content, action, className = "", label) {
  const element = make(
    "button",
    { type: "button", className, onclick: guarded(action) },
    ...[content].flat(),
  );
  return Object.assign(element, label && { ariaLabel: label, title: label });
}

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => make("span", `badge ${tone}`, text);

/** @type {(...children: Child[]) => HTMLElement} */
export const quiet = (...children) => make("span", "quiet", ...children);

export const gap = () => make("span", "gap");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(text: string, control: HTMLElement) => HTMLElement} */
export const labelled = (text, control) => make("label", "inline", text, control);

/** @type {(ariaLabel: string, oninput: () => unknown) => HTMLInputElement} */
export const numberInput = (ariaLabel, oninput) =>
  make("input", { type: "number", min: "0", ariaLabel, oninput });

/** @type {(text: string, colour: string) => HTMLElement} */
export function swatch(text, colour) {
  const dot = make("span", "swatch");
  dot.style.background = colour;
  return make("span", "row", dot, text);
}

/**
 * Buttons to step through pages whose size only the service knows.
 * @param {(offset: number) => Promise<unknown>} show
 * @param {string} things What is counted.
 */
export function pager(show, things = "") {
  let [current, next, step] = [0, 0, 1];
  /** @type {Map<number, number>} */
  const before = new Map();
  const back = button(
    "‹",
    () => show(before.get(current) ?? Math.max(0, current - step)),
    "",
    "Previous page",
  );
  const on = button("›", () => show(next), "", "Next page");
  const place = quiet();
  return {
    element: make("span", "row", back, on, place),
    /** @type {(offset: number, end: number, total: number) => void} */
    update(offset, end, total) {
      [current, next, step] = [offset, end, Math.max(step, end - offset)];
      before.set(end, offset);
      [back.disabled, on.disabled] = [offset === 0, end >= total];
      place.textContent = `${offset}–${end} of ${total.toLocaleString("en")} ${things}`;
    },
  };
}

/** @param {unknown} error A fault; anything else is a bug, and is thrown on. */
export function explained(error) {
  if (!(error instanceof Fault)) throw error;
  return [make("p", "bad", error.message), error.hint && make("p", "quiet", error.hint)];
}

let noticeTimer = 0;

/**
 * Shows a notice. One of a failure stays until it is dismissed or replaced.
 * @param {"good" | "warn" | "bad"} tone
 * @param {Child[]} content
 */
export function notify(tone, ...content) {
  const notice = find("notice", HTMLElement);
  const close = () => notice.togglePopover(false);
  fill(
    notice,
    make("div", "row", make("div", "gap", ...content), button("✕", close, "plain", "Dismiss")),
  );
  notice.className = tone;
  close();
  notice.togglePopover(true);
  clearTimeout(noticeTimer);
  if (tone === "good") noticeTimer = setTimeout(close, NOTICE_MILLISECONDS);
}

/**
 * An event handler that shows its faults.
 * @template {unknown[]} A
 * @param {(...values: A) => unknown} action
 */
export function guarded(action) {
  return async (/** @type {A} */ ...values) => {
    try {
      await action(...values);
    } catch (error) {
      notify("bad", ...explained(error));
    }
  };
}

/** @type {(form: HTMLFormElement, action: (event: SubmitEvent) => unknown) => void} */
export function onSubmit(form, action) {
  form.onsubmit = guarded((event) => {
    event.preventDefault();
    return action(event);
  });
}

/**
 * The step that an arrow key takes; the key then does nothing else.
 * @param {KeyboardEvent} event
 * @returns {number[] | undefined}
 */
export function arrow(event) {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
    event.key
  ];
  if (step) event.preventDefault();
  return step;
}

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(element: Element, draw: () => void) => void} */
export const onResize = (element, draw) =>
  new ResizeObserver(() => element.clientWidth > 0 && draw()).observe(element);

/** @type {(heads: (Node | string)[][], rows: HTMLElement[]) => HTMLElement} */
export function tableOf(heads, rows) {
  const head = make("tr", {}, ...heads.map((content) => make("th", {}, ...content)));
  return make("table", {}, make("thead", {}, head), make("tbody", {}, ...rows));
}

/** @type {(name: string, values: string[]) => HTMLElement} */
export const rowOf = (name, values) =>
  make(
    "tr",
    {},
    make("th", {}, name),
    ...values.map((value) => make("td", { title: value }, value)),
  );
