// Pairs of sightings that one note cannot explain.
import { list } from "../api.js";
import { h } from "../dom.js";
import { field } from "../forms.js";
import { glossary, number, t, word } from "../language.js";
import { badge, deviceLink, serialLink, transactionLink } from "../links.js";
import { empty, notice } from "../states.js";
import { PAGE_ROWS, pages, table, time } from "../tables.js";
import { column, filter, hint, lastDays, periodFields, wrapped } from "./oversight_parts.js";

const term = glossary({
  "too-fast": ["Moved too fast", "异地出现过快"],
  "twice-in-payout": ["Twice in one payout", "同笔付款中重复"],
  "real notes of this currency share serials": ["Real notes of this currency share serials", "该币种的真币存在重号"],
  "serials recur in other editions, and an edition is not known": [
    "Serials recur in other editions, and an edition is not known",
    "不同版别之间存在重号，且版别未知",
  ],
  "the currency or value is not known": ["The currency or value is not known", "币种或面额未知"],
});

function note(row) {
  const facts = [row.currency, row.value, row.edition].join(" ");
  return [serialLink(row.serial), h("div.muted", null, facts)];
}

function reason(row) {
  const [apart, needed] = [row.seconds_apart, row.seconds_needed].map(number);
  const distance = row.kilometres == null ? "" : ` (${number(row.kilometres)} km)`;
  const travel = t(`${apart} s apart; it needs ${needed} s`, `相隔 ${apart} 秒，至少需要 ${needed} 秒`);
  return [
    badge(row.remark ? "warn" : "bad", term(row.reason)),
    needed && h("div.muted", null, travel, distance),
    row.remark && wrapped(term(row.remark)),
  ];
}

function side(prefix) {
  return (row) => {
    const of = (name) => row[`${prefix}_${name}`];
    return [
      h("div", null, time(of("time")), " ", word(of("event")), " ", of("branch")),
      deviceLink(of("device"), of("time")),
      of("transaction") && [" · ", transactionLink(of("transaction"))],
    ];
  };
}

function findings(rows, summary) {
  const columns = [
    { name: "serial", cell: note },
    { name: "reason", cell: reason },
    column("first", "First sighting", "第一次出现", side("first")),
    column("second", "Second sighting", "第二次出现", side("second")),
  ];
  const left = number(summary.doubtful_left_out);
  return [
    summary.doubtful_left_out > 0 &&
      notice("warn", t(
        `Doubtful findings left out: ${left}. Tick the box to see them.`,
        `另有 ${left} 条存疑结果未显示，勾选上方选项即可查看。`,
      )),
    rows.length
      ? table(columns, rows)
      : empty(t("No clone was found. Try a longer period.", "未发现重号，可尝试更长的时段。")),
  ];
}

export const clones = {
  path: "clones",
  role: "auditor",
  title: () => t("Clones", "重号"),
  draw({ search, from, to, branch, currency, doubtful }) {
    const question = { from, to, branch, currency, doubtful, limit: PAGE_ROWS };
    const fields = [
      h("input", { type: "hidden", name: "search", value: "true" }),
      periodFields(search ? question : lastDays(30)),
      field(word("branch"), "branch", { value: branch, size: 10 }),
      field(word("currency"), "currency", { value: currency, size: 5 }),
      field(t("Doubtful ones too", "包括存疑结果"), "doubtful", { type: "checkbox", value: doubtful }),
    ];
    return [
      filter("clones", fields, t("Search", "查找")),
      hint(t(
        "Look at the images before you act: a misread or a wrong device clock gives the same finding.",
        "处理前请先查看图像：误读或设备时钟有误也会得出同样的结果。",
      )),
      search
        ? pages((position) => list("clones", { ...question, position }), findings)
        : empty(t("Press Search. It reads every sighting, so it may take a while.", "请点击“查找”。需读取全部记录，可能较慢。")),
    ];
  },
};
