// Devices by day, and the signed table for auditors.
import { address } from "../address.js";
import { list, request } from "../api.js";
import { h } from "../dom.js";
import { button, field } from "../forms.js";
import { glossary, t, word } from "../language.js";
import { empty } from "../states.js";
import { pages, table } from "../tables.js";
import { dayCount, downloadLink, filter, lastDays, periodFields } from "./oversight_parts.js";

// With the longest period, these fill the largest page that the API gives.
const PAGE_DEVICES = 25;
const DAYS_MAX = 400;

const MARKS = {
  reported: ["good", "✓"],
  "confirmed idle": ["good", "○"],
  silent: ["warn", "?"],
  gap: ["bad", "✕"],
  "file refused": ["bad", "!"],
  "out of service": ["plain", "–"],
};

const explain = glossary({
  reported: ["Reported", "已上报"],
  "confirmed idle": ["Confirmed idle", "确认空闲"],
  silent: ["Silent", "无完整上报"],
  gap: ["Gap", "有缺口"],
  "file refused": ["File refused", "文件被拒收"],
  "out of service": ["Out of service", "已停用"],
  delivered: ["Has delivered sightings", "有上报的记录"],
  imported: ["Has only imported sightings", "仅有导入的记录"],
  none: ["Has no sighting", "没有记录"],
  "deleted by retention": ["Deleted by retention", "已超过保存期限并删除"],
  "only part of the day is vouched for": ["Only part of the day is vouched for", "当天仅部分时段有担保"],
  "its agent delivered none of the imported sightings": [
    "Its agent delivered none of the imported sightings",
    "导入的记录均未经其采集程序上报",
  ],
});

function mark(state, attributes) {
  const [tone, sign] = MARKS[state];
  return h(`span.day-mark.${tone}`, attributes, sign);
}

function dayMark({ state, reason, sightings }) {
  const title = [state, reason, sightings].filter(Boolean).map(explain).map(word).join(" · ");
  return mark(state, { role: "img", "aria-label": title, title });
}

function grid(rows) {
  if (!rows.length) {
    return empty(t("No device fits. Check its name, or leave it out.", "没有符合条件的设备，请核对名称或留空。"));
  }
  const devices = new Map(rows.map(({ device, branch }) => [device, { device, branch, days: {} }]));
  for (const row of rows) devices.get(row.device).days[row.day] = row;
  const dayColumns = [...new Set(rows.map((row) => row.day))].map((day) => ({
    label: h("time", { datetime: day, title: day }, day.slice(5)),
    cell: ({ days }) => days[day] && dayMark(days[day]),
  }));
  const gapsLink = ({ device }) => h("a", { href: address("fleet", { device }) }, device);
  const columns = [{ name: "device", cell: gapsLink }, "branch", ...dayColumns];
  return h("div.day-grid", null, table(columns, [...devices.values()]));
}

/** The manifest signs the bytes of one answer, so both files come from one request. */
async function signedFiles(question) {
  const { response, summary } = await request("coverage", { ...question, format: "csv" });
  const name = `coverage-${question.from}-${question.to}`;
  const manifest = `${JSON.stringify(summary.manifest)}\n`;
  return h(
    "div.actions",
    null,
    downloadLink(t("Download CSV", "下载 CSV"), `${name}.csv`, await response.blob()),
    downloadLink(t("Download its manifest", "下载签名清单"), `${name}.json`, manifest),
  );
}

export const coverageTable = {
  path: "coverage",
  role: "auditor",
  title: () => t("Coverage", "数据覆盖"),
  draw(parameters) {
    const { from, to, device } = { ...lastDays(14), ...parameters };
    const question = { from, to, device };
    const limit = PAGE_DEVICES * Math.min(Math.max(Math.ceil(dayCount(question)) || 1, 1), DAYS_MAX);
    const legend = Object.keys(MARKS).map((state) => h("li", null, mark(state), explain(state)));
    return [
      filter("coverage", [periodFields(question, true), field(word("device"), "device", { value: device })]),
      h(
        "div.day-heading",
        null,
        h("ul", null, legend),
        button(t("Make a signed copy", "生成签名副本"), () => signedFiles(question)),
      ),
      pages((position) => list("coverage", { ...question, limit, position }), grid),
    ];
  },
};
