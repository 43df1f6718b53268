// Volume, suspect rate and unread rate.
import { list } from "../api.js";
import { h } from "../dom.js";
import { field } from "../forms.js";
import { language, number, t, word } from "../language.js";
import { deviceLink } from "../links.js";
import { empty, loading } from "../states.js";
import { longTable } from "../tables.js";
import { chart } from "./chart.js";
import { addDays, column, dayCount, filter, lastDays, periodFields } from "./oversight_parts.js";

// Both bounds are given, since the least that Chart.js picks for a small rate may pass the most.
const PERCENT = { style: "percent", minimumFractionDigits: 0, maximumFractionDigits: 3 };
const PADDED_DAYS_MAX = 4000;

const percent = (rate) => rate.toLocaleString(language, { ...PERCENT, minimumFractionDigits: 3 });
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

/** Each day's rows, one for each currency. A day with no notes must show as a hole. */
function byDay(rows, period) {
  const length = dayCount(period) <= PADDED_DAYS_MAX ? dayCount(period) : 0;
  const days = new Map(Array.from({ length }, (_, i) => [addDays(period.from, i), []]));
  for (const row of rows) days.set(row.period, [...(days.get(row.period) ?? []), row]);
  return days;
}

function charts(rows, period) {
  const days = byDay(rows, period);
  const groups = [...days.values()];
  const labels = [...days.keys()].map((day) => (days.size > 365 ? day : day.slice(5)));
  const notes = sum(rows, "notes");
  function rateChart(name, title) {
    const [count, rate] = [number(sum(rows, name)), percent(sum(rows, name) / notes)];
    const values = groups.map((day) => (day.length ? sum(day, name) / sum(day, "notes") : null));
    const summary = t(`${rate} in all, or ${count} notes`, `总体 ${rate}，共 ${count} 张`);
    return chart({ type: "line", title, summary, labels, values, format: PERCENT });
  }
  return h(
    "div.charts",
    null,
    chart({
      type: "bar",
      title: t("Notes a day", "每日张数"),
      summary: t(`${number(notes)} in all`, `共 ${number(notes)} 张`),
      labels,
      values: groups.map((day) => sum(day, "notes")),
    }),
    rateChart("suspect", t("Suspect rate", "可疑率")),
    rateChart("unread", t("Unread rate", "字符未识别率")),
  );
}

async function figures(days, question, by) {
  const groups = { branch: "branch", device: { name: by, cell: (row) => deviceLink(row.device) } };
  const totals = groups[by] && (await list("statistics", { ...question, by, per: "total" })).rows;
  const rows = totals ? totals.sort((a, b) => b.unread_rate - a.unread_rate) : days;
  const columns = [
    groups[by] ?? column("period", "Day", "日期"),
    "currency",
    "notes",
    { name: "value", label: word("amount") },
    "suspect",
    column("suspect_rate", "Suspect rate", "可疑率", (row) => percent(row.suspect_rate)),
    column("unread", "Unread", "字符未识别"),
    column("unread_rate", "Unread rate", "字符未识别率", (row) => percent(row.unread_rate)),
  ];
  return longTable(columns, rows);
}

export const statistics = {
  path: "statistics",
  role: "auditor",
  title: () => t("Volume and rates", "业务量与比率"),
  draw(parameters) {
    const { from, to, branch, device, currency, by } = { ...lastDays(30), ...parameters };
    const question = { from, to, branch, device, currency };
    const tables = [
      ["", t("By day", "按日期")],
      ["branch", t("By branch", "按网点")],
      ["device", t("By device", "按设备")],
    ];
    async function load() {
      const { rows } = await list("statistics", question);
      if (!rows.length) {
        return empty(t("No notes were seen. Widen the period or the filter.", "没有记录，请放宽时段或筛选条件。"));
      }
      return [charts(rows, question), await figures(rows, question, by)];
    }
    return [
      filter("statistics", [
        periodFields(question, true),
        ["branch", "device", "currency"].map((name) =>
          field(word(name), name, { value: question[name], size: 10 }),
        ),
        field(t("Table", "表格"), "by", { value: by, options: tables }),
      ]),
      loading(load),
    ];
  },
};
