import { h } from "../dom.js";

/** A list of [label, value], without those that have no value. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value != null && value !== "" && value !== false);
  return h(
    "dl.facts",
    null,
    known.map(([label, value]) => h("div", null, h("dt", null, label), h("dd", null, value))),
  );
}
