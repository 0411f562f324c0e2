/** The plot of two mapped columns. Dragging across it picks an interval of rows. */

/** @import {Fields, Snapshot} from "./api.js" */
import { ask, turns } from "./api.js";
import { button, explained, fill, labelled, make, onResize } from "./dom.js";
import { reference } from "./store.js";

const MARGIN = { left: 56, right: 18, top: 22, bottom: 24 };

/** @type {(tag: string, attributes: Fields, text?: string) => SVGElement} */
function shape(tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, text);
}

/**
 * Maps the span of `values` onto pixels, with round numbers to mark.
 * @type {(values: number[], from: number, to: number, marks: number) => {at: (value: number) => number, ticks: number[]}}
 */
function scale(values, from, to, marks) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (low === high) return { at: () => (from + to) / 2, ticks: [low] };
  const rough = (high - low) / marks;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = Array.from(
    { length: marks + 1 },
    (_, place) => (Math.ceil(low / step) + place) * step,
  );
  return {
    at: (value) => from + ((value - low) / (high - low)) * (to - from),
    ticks: ticks.filter((tick) => tick <= high).map((tick) => Number(tick.toPrecision(14))),
  };
}

/**
 * @param {Snapshot} snapshot
 * @param {Fields} table A page, for its columns and units.
 * @param {() => {rowStart: number, rowEnd: number}} rows The picked rows.
 * @param {(rowStart: number, rowEnd: number) => unknown} pickRows
 */
export function plotPanel(snapshot, { columns, units }, rows, pickRows) {
  const element = make("div", { className: "plot", hidden: true });
  const [xChoice, yChoice] = ["x column", "y column"].map((ariaLabel) =>
    make(
      "select",
      { ariaLabel },
      ...columns.map((/** @type {string} */ name) => make("option", {}, name)),
    ),
  );
  yChoice.selectedIndex = Math.min(1, columns.length - 1);
  /** @type {number[][]} Row, x and y. */
  let points = [];
  let axes = { xColumn: 0, yColumn: 0 };
  const takeTurn = turns();
  const add = button("Reference row interval", () => {
    const { rowStart, rowEnd } = rows();
    return reference(snapshot, "series-interval", { rowStart, rowEnd, ...axes });
  });

  /** @type {(xColumn: number, yColumn: number) => Promise<void>} */
  async function show(xColumn, yColumn) {
    [xChoice.selectedIndex, yChoice.selectedIndex] = [xColumn, yColumn];
    const isLast = takeTurn();
    try {
      const outline = await ask(
        snapshot,
        "outline_series",
        { x_column: xColumn, y_column: yColumn },
        JSON.parse,
      );
      if (!isLast()) return;
      points = outline.points;
      axes = { xColumn, yColumn };
      fill(element, make("p", "padded quiet", "The table has no rows."));
    } catch (error) {
      if (!isLast()) return;
      points = [];
      fill(element, make("div", "padded", ...explained(error)));
    }
    element.hidden = false;
    update();
  }

  const horizontal = () =>
    scale(
      points.map(([, x]) => x),
      MARGIN.left,
      element.clientWidth - MARGIN.right,
      8,
    );

  function update() {
    const { rowStart, rowEnd } = rows();
    add.disabled = !(points.length && rowStart < rowEnd);
    if (!points.length) return;
    const [right, bottom] = [
      element.clientWidth - MARGIN.right,
      element.clientHeight - MARGIN.bottom,
    ];
    const [across, up] = [
      horizontal(),
      scale(
        points.map(([, , y]) => y),
        bottom,
        MARGIN.top + 6,
        4,
      ),
    ];
    const title = (/** @type {number} */ column) =>
      `${columns[column]}${units?.[column] ? ` (${units[column]})` : ""}`;
    const picked = points
      .filter(([row]) => row >= rowStart && row < rowEnd)
      .map(([, x]) => across.at(x));
    const name = `${title(axes.yColumn)} over ${title(axes.xColumn)}`;
    const svg = fill(
      shape("svg", { role: "img", "aria-label": name }),
      picked.length > 0 &&
        shape("rect", {
          class: "band",
          x: picked[0],
          y: MARGIN.top,
          width: Math.max(...picked) - picked[0] + 1,
          height: bottom - MARGIN.top,
        }),
      ...up.ticks.flatMap((tick) => [
        shape("line", {
          class: "rule",
          x1: MARGIN.left,
          x2: right,
          y1: up.at(tick),
          y2: up.at(tick),
        }),
        shape(
          "text",
          { x: MARGIN.left - 8, y: up.at(tick) + 3, "text-anchor": "end" },
          String(tick),
        ),
      ]),
      ...across.ticks.map((tick) =>
        shape(
          "text",
          { x: across.at(tick), y: bottom + 16, "text-anchor": "middle" },
          String(tick),
        ),
      ),
      shape("text", { x: MARGIN.left, y: 15 }, name),
      shape("polyline", {
        class: "curve",
        points: points.map(([, x, y]) => `${across.at(x)},${up.at(y)}`).join(" "),
      }),
    );
    fill(element, svg);
  }

  let anchor = 0;
  element.onpointerdown = element.onpointermove = (event) => {
    if (event.buttons !== 1 || !points.length) return;
    const [{ at }, pixel] = [horizontal(), event.clientX - element.getBoundingClientRect().left];
    const distance = (/** @type {number[]} */ [, x]) => Math.abs(at(x) - pixel);
    const [row] = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    if (event.type === "pointerdown") anchor = row;
    element.setPointerCapture(event.pointerId);
    pickRows(Math.min(anchor, row), Math.max(anchor, row) + 1);
  };
  onResize(element, update);
  const draw = button("Plot columns", () => show(xChoice.selectedIndex, yChoice.selectedIndex));
  return {
    element,
    add,
    update,
    show,
    controls: [labelled("x", xChoice), labelled("y", yChoice), draw],
  };
}
