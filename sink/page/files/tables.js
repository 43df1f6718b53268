// Tables that hold one page of rows at a time, so that no result can freeze the browser.
import { list } from "./api.js";
import { fill, h } from "./dom.js";
import { clockTime, number, t, word } from "./language.js";
import { empty, loading } from "./states.js";

export const PAGE_ROWS = 100;

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?[-+]\d\d:\d\d$/;

export function time(text) {
  return text && h("time", { datetime: text, title: text }, clockTime(text));
}

function plain(value) {
  if (typeof value === "number") return number(value);
  if (typeof value === "boolean") return value ? t("Yes", "是") : t("No", "否");
  return RFC_3339.test(value) ? time(value) : value;
}

/** A column is a field's name, or {name, label, cell(row)} with any of these. */
export function table(columns, rows) {
  const full = columns.map((column) => (typeof column === "string" ? { name: column } : column));
  const classOf = ({ name }) => rows.some((row) => typeof row[name] === "number") && "number";
  const classes = full.map(classOf);
  const head = full.map((column, i) =>
    h("th", { scope: "col", class: classes[i] }, column.label ?? word(column.name)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      null,
      full.map((column, i) =>
        h("td", { class: classes[i] }, column.cell ? column.cell(row) : plain(row[column.name])),
      ),
    ),
  );
  return h(
    "div.table",
    { tabindex: 0 },
    h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, body)),
  );
}

/**
 * Pages through a result. `load(position)` resolves to {rows, summary}, where `summary.next` is the
 * next position, and `show(rows, summary, reload)` draws one page.
 */
export function pages(load, show) {
  const place = h("div");
  const positions = [undefined];
  function turn(label, enabled, move) {
    function onclick() {
      move();
      draw();
      place.focus();
    }
    return h("button", { type: "button", disabled: !enabled, onclick }, label);
  }
  async function page(reload) {
    const { rows, summary } = await load(positions.at(-1));
    const index = positions.length;
    return [
      show(rows, summary, reload),
      (index > 1 || summary.next != null) &&
        h(
          "nav.pager",
          { "aria-label": t("Pages", "分页") },
          turn(t("Previous", "上一页"), index > 1, () => positions.pop()),
          t(`Page ${index}`, `第 ${index} 页`),
          turn(t("Next", "下一页"), summary.next != null, () => positions.push(summary.next)),
        ),
    ];
  }
  const draw = () => fill(place, loading(page));
  place.tabIndex = -1;
  return draw();
}

function showTable(columns, emptyText) {
  return (rows) => (rows.length ? table(columns, rows) : empty(emptyText));
}

/** For a route that takes `limit` and `position`. */
export function pagedTable(path, parameters, columns, emptyText) {
  const load = (position) => list(path, { ...parameters, limit: PAGE_ROWS, position });
  return pages(load, showTable(columns, emptyText));
}

/** For rows that are all at hand. */
export function longTable(columns, rows, emptyText) {
  async function load(start = 0) {
    const end = start + PAGE_ROWS;
    return { rows: rows.slice(start, end), summary: { next: end < rows.length ? end : null } };
  }
  return pages(load, showTable(columns, emptyText));
}
