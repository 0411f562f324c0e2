/** A table, a page at a time; ranges of it; and the series that two of its columns make. */

/** @import {Fields, Snapshot} from "./api.js" */
/** @import {Viewer} from "./store.js" */
import { ask, turns } from "./api.js";
import {
  arrow,
  button,
  clamp,
  fill,
  gap,
  guarded,
  labelled,
  make,
  numberInput,
  pager,
  rowOf,
  tableOf,
} from "./dom.js";
import { plotPanel } from "./plot.js";
import { reference } from "./store.js";

const COLUMNS_A_PAGE = 16;
const SUMMARY = ["unit", "numbers", "texts", "empty", "distinct", "min", "max", "mean"];

/** @type {(snapshot: Snapshot) => Promise<Viewer>} */
export async function tableViewer(snapshot) {
  const grid = make("div", "scroll grid");
  const bounds = ["Row start", "Row end", "Column start", "Column end"].map((name) =>
    numberInput(name, () => {
      anchor = undefined;
      paint();
    }),
  );
  const range = () => {
    const [rowStart, rowEnd, columnStart, columnEnd] = bounds.map((input) => input.valueAsNumber);
    return { rowStart, rowEnd, columnStart, columnEnd };
  };
  const add = button(
    "Reference range",
    () => reference(snapshot, "table-range", range()),
    "primary",
  );
  /** @type {Fields} */
  let page = await ask(snapshot, "inspect_snapshot", { view: "table" });
  const rowPages = pager((offset) => show(offset, page.selectedColumns[0]), "rows");
  const columnPages = pager((column) => show(page.offset, column), "columns");
  const plot = plotPanel(snapshot, page, range, (rowStart, rowEnd) => reveal({ rowStart, rowEnd }));
  const takeTurn = turns();
  /** @type {number[] | undefined} The cell from which the keys or the pointer extend the range. */
  let anchor;
  let isSummary = false;

  const cells = () =>
    [...grid.querySelectorAll(isSummary ? "none" : "td")].map(
      (cell) => /** @type {HTMLElement} */ (cell),
    );
  /** @type {(cell: HTMLElement) => number[]} */
  const placeOf = (cell) => [Number(cell.dataset.row), Number(cell.dataset.column)];
  /** @type {(row: number, column: number) => HTMLElement | null} */
  const cellAt = (row, column) =>
    grid.querySelector(`[data-row="${row}"][data-column="${column}"]`);

  function paint() {
    const { rowStart, rowEnd, columnStart, columnEnd } = range();
    for (const cell of cells()) {
      const [row, column] = placeOf(cell);
      cell.classList.toggle(
        "picked",
        row >= rowStart && row < rowEnd && column >= columnStart && column < columnEnd,
      );
    }
    add.disabled = !(rowStart < rowEnd && columnStart < columnEnd);
    plot.update();
  }

  /** @param {number[]} values */
  function choose(...values) {
    values.forEach((value, place) => {
      bounds[place].valueAsNumber = value;
    });
    paint();
  }

  /** @type {(cell: HTMLElement, isExtending: boolean) => void} */
  function pick(cell, isExtending) {
    const place = placeOf(cell);
    const from = (isExtending && anchor) || place;
    anchor = from;
    choose(
      ...[0, 1].flatMap((axis) => [
        Math.min(from[axis], place[axis]),
        Math.max(from[axis], place[axis]) + 1,
      ]),
    );
    cell.focus();
  }

  function render() {
    isSummary = false;
    const { columns, units, selectedColumns, rows, offset, totalRows } = page;
    const heads = selectedColumns.map((/** @type {number} */ column) => [
      columns[column],
      make("small", {}, units?.[column]),
    ]);
    fill(
      grid,
      tableOf(
        [["#"], ...heads],
        rows.map((/** @type {Fields} */ { row, values }) => rowOf(String(row), values)),
      ),
    );
    cells().forEach((cell, place) => {
      cell.dataset.row = offset + Math.floor(place / selectedColumns.length);
      cell.dataset.column = selectedColumns[place % selectedColumns.length];
      cell.tabIndex = place === 0 ? 0 : -1;
    });
    grid.scrollTop = 0;
    rowPages.update(offset, offset + rows.length, totalRows);
    columnPages.update(selectedColumns[0], selectedColumns.at(-1) + 1, columns.length);
    summarize.ariaPressed = "false";
    paint();
  }

  /** @type {(offset: number, firstColumn: number) => Promise<void>} */
  async function show(offset, firstColumn) {
    const columns = [...page.columns.keys()].slice(firstColumn, firstColumn + COLUMNS_A_PAGE);
    const isLast = takeTurn();
    const read = await ask(snapshot, "inspect_snapshot", { view: "table", offset, columns });
    if (!isLast()) return;
    page = read;
    render();
  }

  const summarize = button("Summary", async () => {
    if (isSummary) return render();
    const { summaries } = await ask(snapshot, "summarize_columns", {
      offset: page.selectedColumns[0],
      limit: COLUMNS_A_PAGE,
    });
    const figure = (/** @type {any} */ value) => String(value?.rawJSON ?? value ?? "–");
    const rows = summaries.map((/** @type {Fields} */ own) =>
      rowOf(
        own.name,
        SUMMARY.map((name) => figure(own[name])),
      ),
    );
    fill(
      grid,
      tableOf(
        ["column", ...SUMMARY].map((name) => [name]),
        rows,
      ),
    );
    isSummary = true;
    summarize.ariaPressed = "true";
  });

  /** @param {Fields} selection */
  async function reveal({
    rowStart,
    rowEnd,
    columnStart = 0,
    columnEnd = page.columns.length,
    xColumn,
    yColumn,
  }) {
    anchor = [rowStart, columnStart];
    choose(rowStart, rowEnd, columnStart, columnEnd);
    if (!cellAt(rowStart, columnStart))
      await show(rowStart, columnStart - (columnStart % COLUMNS_A_PAGE));
    const top = cellAt(rowStart, columnStart)?.offsetTop ?? 0;
    grid.scrollTop = top - grid.clientHeight / 3;
    if (xColumn !== undefined) await plot.show(xColumn, yColumn);
  }

  grid.onpointerdown = grid.onpointerover = (event) => {
    const { target, buttons, type, shiftKey } = event;
    if (buttons === 1 && target instanceof HTMLElement && target.dataset.row)
      pick(target, shiftKey || type === "pointerover");
  };
  grid.onkeydown = guarded(async (event) => {
    const { target, key, shiftKey } = event;
    if (!(target instanceof HTMLElement && target.dataset.row)) return;
    if (key === "Enter") {
      if (add.disabled) pick(target, false);
      add.click();
    }
    const step = arrow(event);
    if (!step) return;
    if (!target.classList.contains("picked") || !anchor) anchor = placeOf(target);
    const row = clamp(placeOf(target)[0] + step[1], 0, page.totalRows - 1);
    const column = clamp(placeOf(target)[1] + step[0], 0, page.columns.length - 1);
    if (!cellAt(row, column))
      await show(step[1] ? row : page.offset, column - (column % COLUMNS_A_PAGE));
    const next = cellAt(row, column);
    if (next) pick(next, shiftKey);
  });

  render();
  const [rowStart, rowEnd, columnStart, columnEnd] = bounds;
  const paging = make(
    "div",
    "bar",
    rowPages.element,
    page.columns.length > COLUMNS_A_PAGE && columnPages.element,
    summarize,
    gap(),
    ...plot.controls,
  );
  const ranges = [
    labelled("Rows", rowStart),
    labelled("to", rowEnd),
    labelled("Columns", columnStart),
    labelled("to", columnEnd),
  ];
  return {
    parts: [paging, grid, plot.element, make("div", "bar foot", ...ranges, gap(), plot.add, add)],
    reveal,
  };
}
