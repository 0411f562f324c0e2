/** The live preview of the request's plan. */

/** @import {Fields} from "./api.js" */
import { call, Fault, turns } from "./api.js";
import { badge, explained, fill, find, make, quiet } from "./dom.js";

/** @type {Record<string, string>} */
const TONES = { ready: "good", needs_arguments: "warn", ambiguous: "warn", no_route: "bad" };

const takeTurn = turns();

/**
 * Shows the plan of `source`, and says whether it can run; or says nothing if a later preview overtook it.
 * @param {string} source
 */
export async function previewPlan(source) {
  const isLast = takeTurn();
  let [content, isReady] = [/** @type {import("./dom.js").Child[]} */ ([]), false];
  try {
    if (/^\s*\{\s*\}\s*$/.test(source)) {
      content = [
        quiet("Write a query, and its plan shows here. Nothing is sent until you run it."),
      ];
    } else {
      const { value: plan } = await call("preview_plan", { source });
      if (!plan)
        throw new Fault({ message: "the plan is too large to show", hint: "leave out `explain`" });
      [content, isReady] = [described(plan), plan.status === "ready"];
    }
  } catch (error) {
    content = explained(error);
  }
  if (!isLast()) return undefined;
  fill(find("plan", HTMLElement), quiet("Plan"), ...content);
  return isReady;
}

/** @param {Fields} plan */
function described({ status, calls, warnings, alternatives }) {
  /** @type {(name: string, items: string[], tone?: string) => HTMLElement | false} */
  const line = (name, items, tone = "") =>
    items.length > 0 && make("p", tone, quiet(`${name} `), items.join(", "));
  const others =
    status === "ready" ? [] : alternatives.map((/** @type {Fields} */ { route }) => route);
  return [
    make(
      "p",
      "row",
      badge(status.replace("_", " "), TONES[status]),
      calls[0] && badge(calls[0].effect.replace("_", " ")),
    ),
    ...calls.flatMap((/** @type {Fields} */ planned) => [
      make("strong", {}, `${planned.tool}.${planned.endpoint}`),
      line(
        "with",
        Object.entries(planned.arguments).map(
          ([name, value]) => `${name} = ${JSON.stringify(value)}`,
        ),
      ),
      line("returns", planned.fields),
      line("missing", planned.missing_required_arguments, "warn"),
      line("unused", planned.unused_constraints, "warn"),
    ]),
    line("or", others),
    ...warnings.map((/** @type {string} */ warning) => make("p", "quiet", warning)),
  ];
}
