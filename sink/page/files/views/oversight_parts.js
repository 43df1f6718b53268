// What the fleet, alert and administration views share.
import { address, go } from "../address.js";
import { list, session } from "../api.js";
import { fill, h } from "../dom.js";
import { field, form } from "../forms.js";
import { t, word } from "../language.js";
import { loading, notice } from "../states.js";
import { longTable } from "../tables.js";

const DAY_MS = 24 * 3600 * 1000;

export function addDays(day, count) {
  return new Date(Date.parse(day) + count * DAY_MS).toISOString().slice(0, 10);
}

export function dayCount({ from, to }) {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
}

/** The period that ends today by the sink's clock. */
export function lastDays(count) {
  const to = session.time.slice(0, 10);
  return { from: addDays(to, 1 - count), to };
}

export function periodFields(period, required = false) {
  return ["from", "to"].map((name) =>
    field(word(name), name, { type: "date", value: period[name], required }),
  );
}

/** A choice among the API's `codes`, or none of them. */
export function anyOf(label, name, value, codes, translate) {
  const options = [["", t("All", "全部")], ...codes.map((code) => [code, translate(code)])];
  return field(label, name, { value, options });
}

/** A form whose values become the address of the view. */
export function filter(path, fields, label = t("Show", "查询")) {
  return h("div.card", null, form(fields, label, (values) => go(path, values)));
}

export function card(title, ...children) {
  return h("section.card", null, h("h2", null, title), children);
}

export function hint(text) {
  return h("p.muted", null, text);
}

export function backLink(path, text) {
  return h("p", null, h("a", { href: address(path) }, `← ${text}`));
}

export function column(name, english, chinese, cell) {
  return { name, label: t(english, chinese), cell };
}

export function actionColumn(cell) {
  return { label: t("Actions", "操作"), cell: (row) => h("div.row-actions", null, cell(row)) };
}

export function wrapped(...children) {
  return h("span.wrap", null, children);
}

/** For a route that answers with all its rows at once. */
export function wholeTable(path, parameters, columns, emptyText) {
  return loading(async () => longTable(columns, (await list(path, parameters)).rows, emptyText));
}

/** Shows `draw(changed)`. `changed(message, tone)` draws it again, and takes the focus there. */
export function changing(draw) {
  const place = h("div", { tabindex: -1 });
  function changed(message, tone = "good") {
    fill(place, notice(tone, message), draw(changed)).focus({ preventScroll: true });
    place.firstChild.scrollIntoView({ block: "nearest" });
  }
  return fill(place, draw(changed));
}

/** A handler for a 409 that reloading the page would not cure. */
export function onConflict(advice) {
  return (error) => {
    if (error.status !== 409) throw error;
    return notice("bad", h("strong", null, advice), h("p", { lang: "en" }, error.message));
  };
}

export function downloadLink(label, name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  addEventListener("hashchange", () => URL.revokeObjectURL(href), { once: true });
  return h("a.button", { href, download: name }, label);
}
