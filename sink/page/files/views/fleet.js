// Which devices need attention, worst first.
import { address } from "../address.js";
import { get, list } from "../api.js";
import { h } from "../dom.js";
import { field } from "../forms.js";
import { glossary, number, t, word } from "../language.js";
import { badge, deviceLink } from "../links.js";
import { loading } from "../states.js";
import { longTable, time } from "../tables.js";
import { anyOf, backLink, column, filter, hint, wholeTable } from "./oversight_parts.js";

const SILENT_MINUTES = 15;
const BEHIND_MINUTES = 60;

// Worst first.
const TONES = {
  gaps: "bad",
  refused: "bad",
  silent: "bad",
  unheard: "warn",
  behind: "warn",
  current: "good",
  retired: "plain",
};
const CONDITIONS = Object.keys(TONES);

const conditionName = glossary({
  gaps: ["Has gaps", "有缺口"],
  refused: ["File refused", "文件被拒收"],
  silent: ["Silent", "失联"],
  unheard: ["Never reported", "从未上报"],
  behind: ["Behind", "滞后"],
  current: ["Up to date", "正常"],
  retired: ["Out of service", "已停用"],
});

function conditionsOf(device, now) {
  const isOlder = (text, minutes) => !text || now - Date.parse(text) > minutes * 60000;
  function reporting() {
    if (device.status === "out-of-service") return "retired";
    if (!device.last_report) return "unheard";
    if (isOlder(device.last_report, SILENT_MINUTES)) return "silent";
    return isOlder(device.complete_through, BEHIND_MINUTES) && "behind";
  }
  const found = [
    (device.gaps > 0 || device.blocks_lost > 0) && "gaps",
    device.files_refused > 0 && "refused",
    reporting(),
  ].filter(Boolean);
  return found.length ? found : ["current"];
}

function worstFirst(a, b) {
  const rank = (device) => CONDITIONS.indexOf(device.conditions[0]);
  const through = (device) => Date.parse(device.complete_through) || 0;
  return rank(a) - rank(b) || through(a) - through(b);
}

function tiles(devices, { condition: chosen, text }) {
  function tile(condition, label, count) {
    const href = address("fleet", { condition, text });
    const tone = count && TONES[condition];
    const attributes = { href, class: tone || false, "aria-current": condition === chosen && "true" };
    return h("a.tile", attributes, h("strong", null, number(count)), label);
  }
  const count = (condition) => devices.filter((one) => one.conditions.includes(condition)).length;
  return h(
    "div.tiles",
    null,
    tile(undefined, t("All", "全部"), devices.length),
    CONDITIONS.map((condition) => tile(condition, conditionName(condition), count(condition))),
  );
}

function deviceColumns() {
  const badges = (row) => row.conditions.map((one) => [badge(TONES[one], conditionName(one)), " "]);
  const gapsLink = ({ device }) =>
    h("a", { href: address("fleet", { device }) }, t("Periods", "查看时段"));
  return [
    {
      name: "device",
      cell: (row) => [deviceLink(row.device), row.label && h("div.muted", null, row.label)],
    },
    { name: "state", cell: badges },
    "branch",
    "agent",
    column("complete_through", "Complete through", "数据完整至"),
    column("last_report", "Last report", "最近上报"),
    column("backlog_records", "Waiting", "待传记录"),
    column("blocks_lost", "Blocks lost", "丢失块数"),
    column("clock_skew_seconds", "Skew (s)", "时钟偏差（秒）"),
    column("missing", "Missing", "缺失数据", gapsLink),
  ];
}

async function overview(parameters) {
  // The session's time is as old as the page, which may have been open all day.
  const [{ rows }, me] = await Promise.all([list("devices"), get("me")]);
  const now = Date.parse(me.time);
  const sought = (parameters.text ?? "").trim().toLowerCase();
  const devices = rows
    .filter((row) =>
      [row.device, row.label, row.kind, row.branch, row.agent].join("\n").toLowerCase().includes(sought),
    )
    .map((row) => ({ ...row, conditions: conditionsOf(row, now) }));
  const shown = devices
    .filter((device) => !parameters.condition || device.conditions.includes(parameters.condition))
    .sort(worstFirst);
  const emptyText = rows.length
    ? t("No device fits. Widen the filter.", "没有符合条件的设备，请放宽筛选条件。")
    : t("There is no device yet. An administrator enrols them.", "尚无设备，请管理员先登记。");
  return [tiles(devices, parameters), longTable(deviceColumns(), shown, emptyText)];
}

function gaps(device) {
  const columns = [
    { name: "from", cell: (gap) => time(gap.from) || t("The beginning", "最初") },
    { name: "to", cell: (gap) => time(gap.to) || t("Now", "至今") },
    { name: "reason", cell: (gap) => word(gap.reason) },
  ];
  return [
    backLink("fleet", t("All devices", "全部设备")),
    h("h2", null, t("Data may be missing for ", "可能缺失数据的时段："), deviceLink(device)),
    wholeTable("gaps", { device }, columns, t(
      "No period is listed. Check the device's name.",
      "没有列出任何时段，请核对设备名称。",
    )),
  ];
}

export const fleet = {
  path: "fleet",
  role: "teller",
  title: () => t("Devices", "设备状态"),
  draw(parameters) {
    if (parameters.device) return gaps(parameters.device);
    return [
      filter("fleet", [
        field(t("Device, branch or agent", "设备、网点或采集程序"), "text", { value: parameters.text }),
        anyOf(word("state"), "condition", parameters.condition, CONDITIONS, conditionName),
      ]),
      loading(() => overview(parameters)),
      hint(t(
        `Silent: no report for ${SILENT_MINUTES} minutes; check the agent and its network. ` +
          `Behind: not known to be complete for the last ${BEHIND_MINUTES} minutes; it may only be idle.`,
        `失联：${SILENT_MINUTES} 分钟未上报，请检查采集程序及其网络。` +
          `滞后：无法确认最近 ${BEHIND_MINUTES} 分钟的数据完整，设备也可能只是空闲。`,
      )),
    ];
  },
};
