// The lists of watched serials, and the entries of one.
import { address, go } from "../address.js";
import { post } from "../api.js";
import { h } from "../dom.js";
import { button, field, form, listFileFields } from "../forms.js";
import { glossary, number, t, word } from "../language.js";
import { serialLink } from "../links.js";
import { notice } from "../states.js";
import { pagedTable } from "../tables.js";
import {
  actionColumn, backLink, card, changing, column, wholeTable, wrapped,
} from "./oversight_parts.js";


const kindName = glossary({
  serial: ["Serial", "号码"],
  pattern: ["Pattern", "通配"],
  range: ["Range", "号段"],
});

function report(name, answer, changed) {
  const [added, removed, unchanged, invalid, entries] = [
    answer.added, answer.removed, answer.unchanged, answer.invalid, answer.entries,
  ].map(number);
  const text = [
    added
      ? t(`${added} added, ${unchanged} listed already. `, `已添加 ${added} 条，${unchanged} 条原已存在。`)
      : t(`${removed} removed, ${unchanged} not listed. `, `已移除 ${removed} 条，${unchanged} 条不在名单中。`),
    t(`“${name}” now has ${entries}.`, `“${name}”现有 ${entries} 条。`),
    answer.invalid > 0 && t(` Bad lines skipped: ${invalid}.`, `已跳过 ${invalid} 行无效内容。`),
  ];
  // The sink's message has more lines only where it skipped something.
  const hasSkipped = answer.message.includes("\n");
  changed([text, hasSkipped && h("p", { lang: "en" }, answer.message)], hasSkipped ? "warn" : "good");
}

/** Without a `listName` it asks for one, and only adds. */
function entryForm(listName, changed) {
  async function submit({ name = listName, change = "add", typed, file, note, ...options }) {
    if (Boolean(typed.trim()) === Boolean(file.name)) {
      return notice("bad", t("Either type serials or choose a file.", "请输入冠字号码或选择文件，二选一。"));
    }
    const parameters = {
      ...options,
      name,
      file: file.name,
      note: change === "add" && note,
      encoding: file.name && options.encoding,
      column: options.column && `serial=${options.column}`,
    };
    report(name, await post(`watchlists/${change}`, parameters, file.name ? file : typed), changed);
  }
  const changes = [["add", t("Add", "添加")], ["remove", t("Remove", "移除")]];
  const placeholder = "YQ96838375\nO8U492100?\nYQ96838377..YQ96838380";
  const fields = [
    h(
      "label.field.watch-typed",
      null,
      h("span", null, t("Serials, patterns or ranges, one a line", "冠字号码、通配或号段，每行一条")),
      h("textarea.serial", { name: "typed", rows: 3, placeholder, spellcheck: "false" }),
    ),
    field(t("Or a file", "或选择文件"), "file", { type: "file" }),
    listFileFields(),
    h("div.line-break"),
    listName
      ? field(t("Change", "操作"), "change", { options: changes })
      : field(t("List, new or existing", "名单（新建或已有）"), "name", { required: true, size: 14 }),
    field(word("currency"), "currency", { size: 5 }),
    field(word("value"), "value", { size: 5, inputmode: "decimal" }),
    field(t("Note", "备注"), "note", { size: 14 }),
    field(t("Skip bad lines", "跳过无效行"), "skip-invalid", { type: "checkbox" }),
  ];
  return listName
    ? card(t("Add or remove entries", "添加或移除条目"), form(fields, t("Apply", "提交"), submit))
    : card(t("Watch serials", "监控冠字号码"), form(fields, t("Add", "添加"), submit));
}

function alertsLink(list) {
  return h("a", { href: address("alerts", { list }) }, t("Its alerts", "查看告警"));
}

function allLists(changed) {
  const nameLink = ({ name }) => h("a", { href: address("watchlists", { name }) }, name);
  const columns = [
    { name: "name", cell: nameLink },
    column("entries", "Entries", "条目数"),
    column("unchecked", "History still to check", "待比对历史记录"),
    column("time", "Last change", "最近修改"),
    "user",
    column("alerts", "Alerts", "告警", (row) => alertsLink(row.name)),
  ];
  return [
    entryForm(undefined, changed),
    wholeTable("watchlists", {}, columns, t(
      "There is no watchlist yet. Add serials above to make one.",
      "尚无监控名单，请在上方添加冠字号码以新建。",
    )),
  ];
}

function removal(name, { serial, currency, value }, changed) {
  async function remove() {
    report(name, await post("watchlists/remove", { name, currency, value }, serial), changed);
  }
  const note = `${serial} (${currency ?? t("any currency", "所有币种")}, ${value ?? t("any value", "所有面额")})`;
  return button(t("Remove", "移除"), remove, t(`Stop watching ${note}?`, `不再监控 ${note}？`));
}

function oneList(name, changed) {
  const entry = ({ kind, serial }) => (kind === "range" ? h("span.serial", null, serial) : serialLink(serial));
  const columns = [
    { name: "serial", cell: entry },
    column("kind", "Kind", "类型", (row) => kindName(row.kind)),
    "currency",
    "value",
    column("note", "Note", "备注", (row) => wrapped(row.note)),
    actionColumn((row) => removal(name, row, changed)),
  ];
  const deletion = button(
    t("Delete the watchlist", "删除名单"),
    () => post("watchlists/delete", { name }).then(() => go("watchlists")),
    t(`Delete “${name}” and all its entries? Its alerts stay.`, `删除“${name}”及其全部条目？已有告警将保留。`),
  );
  return [
    backLink("watchlists", t("All watchlists", "全部名单")),
    h("div.subject", null, h("h2", null, name), alertsLink(name), deletion),
    entryForm(name, changed),
    pagedTable("watchlists/entries", { name }, columns, t("It is empty. Add serials above.", "名单为空，请在上方添加。")),
  ];
}

export const watchlists = {
  path: "watchlists",
  role: "auditor",
  title: () => t("Watchlists", "监控名单"),
  draw: ({ name }) => changing((changed) => (name ? oneList(name, changed) : allLists(changed))),
};
