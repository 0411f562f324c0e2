/** The service's methods, over HTTP. */

/**
 * @typedef {{id: string, name: string, kind: string, revision: string, bytes: number,
 *   notes: string[], provenance: Record<string, string>}} Snapshot
 * @typedef {Record<string, any>} Fields A reply, or a selection's coordinates.
 */

/** A refusal of the service, or a failure to reach it. */
export class Fault extends Error {
  /** @param {{code?: string, message: string, hint?: string}} fault */
  constructor({ code, message, hint }) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** Moves the token out of the address, so that it is in no history or screenshot. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname);
  }
}

/**
 * Parses JSON. A number that a double would change stays text, which `JSON.stringify` writes back.
 * @param {string} text
 */
export function parseExactly(text) {
  const { parse, rawJSON } = /** @type {any} */ (JSON);
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && context && context.source !== String(value)
      ? rawJSON(context.source)
      : value;
  return parse(text, keepDigits);
}

/**
 * @param {string} action
 * @param {Fields} params
 * @param {(text: string) => Fields} parse
 * @returns {Promise<any>}
 */
export async function call(action, params = {}, parse = parseExactly) {
  const restart = "open the address that `schemarouter console` printed at its last start";
  const response = await fetch("api/inspection", {
    method: "POST",
    headers: {
      Authorization: `Bearer ${sessionStorage.getItem("token")}`,
      "Content-Type": "application/json",
    },
    body: JSON.stringify({ action, params }),
  }).catch(() => {
    throw new Fault({ message: "the console does not answer", hint: restart });
  });
  const text = await response.text();
  if (!response.ok)
    throw new Fault({ message: text, hint: response.status === 401 ? restart : "" });
  const reply = parse(text);
  if (!reply.ok) throw new Fault(reply.fault);
  return reply.result;
}

/**
 * Calls a method about one revision of a snapshot.
 * @param {Snapshot} snapshot
 * @param {string} action
 * @param {Fields} params
 * @param {(text: string) => Fields} [parse]
 */
export function ask({ id, revision }, action, params = {}, parse) {
  return call(action, { resource_id: id, revision, ...params }, parse);
}

/**
 * Each page of a view, in order.
 * @param {Snapshot} snapshot
 * @param {string} view
 */
export async function* pages(snapshot, view) {
  for (let offset = 0; offset !== null; ) {
    const page = await ask(snapshot, "inspect_snapshot", { view, offset }, JSON.parse);
    offset = page.nextOffset;
    yield page;
  }
}

/**
 * The last `most` items of a paged list.
 * @param {string} action
 * @param {number} most
 * @returns {Promise<{items: any[], total: number}>}
 */
export async function latest(action, most) {
  const first = await call(action, { limit: most });
  if (first.mode === "value") return { items: first.value.slice(-most), total: first.value.length };
  const items = [];
  for (let offset = Math.max(0, first.total - most); offset !== null; ) {
    const page = await call(action, { offset, limit: most });
    items.push(...page.items.flatMap((/** @type {Fields} */ item) => item.value ?? []));
    offset = page.nextOffset;
  }
  return { items, total: first.total };
}

/** Replies can overtake one another. Each turn that is taken can ask whether it is still the last. */
export function turns() {
  let taken = 0;
  return () => {
    const own = ++taken;
    return () => own === taken;
  };
}
