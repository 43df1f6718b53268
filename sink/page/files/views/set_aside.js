// Events that were not stored whole.
import { address } from "../address.js";
import { list, post, url } from "../api.js";
import { h } from "../dom.js";
import { button } from "../forms.js";
import { number, t, word } from "../language.js";
import { empty, loading, notice } from "../states.js";
import { longTable } from "../tables.js";
import {
  actionColumn, backLink, changing, column, onConflict, wrapped,
} from "./oversight_parts.js";

export function reportReplay(answer, changed, preface = "") {
  const [stored, left] = [answer.stored, answer.left].map(number);
  const text = t(`Blocks stored: ${stored}. Still set aside: ${left}.`, `已入库 ${stored} 块，仍搁置 ${left} 块。`);
  changed(preface + text, answer.left ? "warn" : "good");
}

/** The commonest reason is translated. The others are the sink's own diagnosis. */
function reason(text) {
  const [, device, agent] = /^device "(.*)" awaits approval for agent "(.*)"$/.exec(text) ?? [];
  if (!device) return h("span", { lang: "en" }, text);
  const words = t(`${device} awaits approval for ${agent}`, `${agent} 上报的设备 ${device} 等待批准`);
  return h("a", { href: address("approval") }, words);
}

function replayButton(label, parameters, changed) {
  return button(label, () =>
    post("set-aside/replay", parameters).then(
      (answer) => reportReplay(answer, changed),
      onConflict(t("It stays set aside. Mend the cause first.", "仍被搁置，请先排除原因。")),
    ),
  );
}

function discardButton(id, changed) {
  return button(
    t("Discard", "丢弃"),
    () => post("set-aside/discard", { id }).then(() => changed(t("Discarded.", "已丢弃。"))),
    t("Discard this event? This cannot be undone.", "丢弃此事件？此操作无法撤销。"),
  );
}

async function allEvents(changed) {
  const { rows } = await list("set-aside");
  if (!rows.length) return empty(t("Nothing is set aside. There is nothing to do.", "没有搁置的事件，无需处理。"));
  const columns = [
    "time",
    "agent",
    column("signed", "Signed", "签名有效"),
    column("bytes", "Bytes", "字节数"),
    { name: "reason", cell: (row) => wrapped(reason(row.reason)) },
    actionColumn(({ id }) => [
      h("a", { href: address("set-aside", { id }) }, t("Inspect", "查看")),
      replayButton(t("Replay", "重新处理"), { id }, changed),
      discardButton(id, changed),
    ]),
  ];
  return [
    h("div.actions", null, replayButton(t("Replay all", "全部重新处理"), { all: true }, changed)),
    longTable(columns, rows),
  ];
}

async function oneEvent(id) {
  const { rows, summary } = await list("set-aside/records", { id });
  const columns = [
    { name: "serial", cell: (row) => h("span.serial", null, row.serial) },
    "time",
    "device",
    "branch",
    { name: "event", cell: (row) => word(row.event) },
    "currency",
    "value",
    column("remark", "Fault", "问题", (row) => wrapped(row.remark)),
  ];
  const bytes = { href: url("set-aside/bytes", { id }), download: `${id}.bin` };
  return [
    notice(
      "warn",
      reason(summary.reason),
      summary.breaks && h("p", null, t("It cannot be read further: ", "无法继续读取："), summary.breaks),
    ),
    h("div.actions", null, h("a.button", bytes, t("Download its bytes", "下载原始数据"))),
    longTable(columns, rows, t("No record can be read. Download its bytes to see more.", "读不出任何记录，可下载原始数据查看。")),
  ];
}

export const setAside = {
  path: "set-aside",
  role: "administrator",
  title: () => t("Set-aside events", "搁置事件"),
  draw({ id }) {
    if (!id) return changing((changed) => loading(() => allEvents(changed)));
    return [backLink("set-aside", t("All set-aside events", "全部搁置事件")), loading(() => oneEvent(id))];
  },
};
