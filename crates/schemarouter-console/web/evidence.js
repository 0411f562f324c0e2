/** The dialog that shows what a reference rests on. */

/** @import {Fields} from "./api.js" */
import { call } from "./api.js";
import {
  badge,
  button,
  explained,
  fill,
  find,
  gap,
  make,
  notify,
  pager,
  rowOf,
  swatch,
  tableOf,
} from "./dom.js";
import { change, show, state, tell } from "./store.js";

const ROWS_A_PAGE = 100;
const CHARACTERS_A_PAGE = 16_384;

const dialog = find("evidence", HTMLDialogElement);

/** @type {(value: any) => string} */
const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {Fields} reference */
export function summary({ kind, payload }) {
  const {
    start,
    end,
    startLine,
    rowStart,
    rowEnd,
    columnStart,
    columnEnd,
    domain,
    pointer,
    point,
    face,
    site,
  } = payload;
  if (kind === "text-span") return `line ${startLine}, ${start}–${end}`;
  if (kind === "table-range") return `rows ${rowStart}–${rowEnd}, cols ${columnStart}–${columnEnd}`;
  if (kind === "series-interval") return `x from ${domain.map(plain).join(" to ")}`;
  if (kind === "json-pointer") return pointer || "the whole value";
  if (kind === "image-pixel") return `pixel ${point.join(", ")}`;
  return face === undefined ? `site ${site}` : `face ${face}`;
}

/** @param {string} id */
export async function openEvidence(id) {
  const read = (/** @type {string} */ pointer, paging = {}) =>
    call("inspect_selection", { reference_id: id, pointer, ...paging });
  const [{ value: reference }, { value: stale }] = await Promise.all([
    read("/reference"),
    read("/stale"),
  ]);
  const { kind, target, payload, provenance } = reference;
  const snapshot = state.snapshots.find((own) => own.id === target.resource);
  const facts = {
    Source:
      provenance.path ??
      (provenance.route ? `${provenance.route} · ${provenance.result}` : "a synthetic example"),
    Payload: JSON.stringify(payload),
    Revision: target.revision,
    "SHA-256": provenance.digest,
  };
  /** @type {(action: () => Promise<unknown>) => () => Promise<void>} */
  const closing = (action) => async () => {
    dialog.close();
    await action();
  };
  const reveal = async () => snapshot && show(snapshot).then(() => tell("reveal", payload));
  const verify = () =>
    call("verify", { resource_id: id }).then(() =>
      notify("good", `Every digest under ${id} matches.`),
    );
  fill(
    dialog,
    make(
      "div",
      "bar",
      badge(id, "accent"),
      make("strong", "title clip", snapshot?.name),
      badge(kind),
      stale ? badge("stale", "warn") : badge("current", "good"),
      gap(),
      button("✕", () => dialog.close(), "plain", "Close"),
    ),
    stale &&
      make("p", "bar warn", "The snapshot has been replaced. This is the evidence as it was."),
    ...(await evidenceOf(reference, read).catch((error) => [
      make("div", "scroll padded", ...explained(error)),
    ])),
    make(
      "dl",
      "padded",
      ...Object.entries(facts).flatMap(([name, fact]) => [
        make("dt", {}, name),
        make("dd", "mono", fact),
      ]),
    ),
    make(
      "div",
      "bar foot",
      button(
        "Delete reference",
        closing(() => change("delete_selection", { reference_id: id })),
        "plain",
      ),
      gap(),
      button("Verify", verify),
      !stale && snapshot && button("Show in snapshot", closing(reveal), "primary"),
    ),
  );
  dialog.showModal();
}

/** @type {(reference: Fields, read: (pointer: string, paging?: Fields) => Promise<Fields>) => Promise<Node[]>} */
async function evidenceOf({ kind, payload, target }, read) {
  const body = make("div", "scroll");
  if (kind === "text-span") return spanOf(target, payload, body);
  if (kind !== "table-range" && kind !== "series-interval") {
    const { value, items } = await read("/evidence");
    if (kind === "image-pixel") {
      const [red, green, blue, alpha] = value.rgba.map(
        (/** @type {number} */ sample) => `${(100 * sample) / value.fullScale}%`,
      );
      return [
        fill(
          body,
          make(
            "div",
            "padded mono",
            swatch(
              `RGBA ${value.rgba.join(", ")} of ${value.fullScale}`,
              `rgb(${red} ${green} ${blue} / ${alpha})`,
            ),
          ),
        ),
      ];
    }
    const text = JSON.stringify(items ?? value, null, 2);
    return [
      fill(
        body,
        items && make("p", "padded warn", "Too large to show whole; these are its first members."),
        make("pre", "padded", text),
      ),
    ];
  }
  const isRange = kind === "table-range";
  const names = isRange ? ((await read("/evidence/columns")).value ?? []) : ["x", "y"];
  const pages = pager(showRows, "rows");

  /** @param {number} offset */
  async function showRows(offset) {
    const page = await read(isRange ? "/evidence/rows" : "/evidence/points", {
      offset,
      limit: ROWS_A_PAGE,
    });
    /** @type {unknown[][]} */
    const rows =
      page.value ??
      page.items.map((/** @type {Fields} */ item) => item.value ?? ["(too large to show)"]);
    const heads = ["#", ...names].map((name) => [name]);
    fill(
      body,
      tableOf(
        heads,
        rows.map((row, place) => rowOf(String(payload.rowStart + offset + place), row.map(plain))),
      ),
    );
    pages.update(offset, offset + rows.length, page.total ?? rows.length);
  }

  await showRows(0);
  return [body, make("div", "bar", pages.element)];
}

/**
 * A span may be too long for one reply, so it is read from its own revision in slices.
 * @type {(target: Fields, payload: Fields, body: HTMLElement) => Promise<Node[]>}
 */
async function spanOf({ resource, revision }, { start, end }, body) {
  const pages = pager(showSlice);

  /** @param {number} from */
  async function showSlice(from) {
    const limit = Math.min(end - start - from, CHARACTERS_A_PAGE);
    const page = await call("inspect_snapshot", {
      resource_id: resource,
      revision,
      view: "text",
      offset: start + from,
      limit,
    });
    fill(body, make("pre", "padded", page.text));
    pages.update(from, page.end - start, end - start);
    return page.end === end;
  }

  return (await showSlice(0)) ? [body] : [body, make("div", "bar", pages.element)];
}
