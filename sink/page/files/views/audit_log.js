// Who asked what, and whether the log is intact.
import { postForList } from "../api.js";
import { h } from "../dom.js";
import { field, form } from "../forms.js";
import { number, t, word } from "../language.js";
import { badge } from "../links.js";
import { notice } from "../states.js";
import { longTable, pagedTable } from "../tables.js";
import { column, downloadLink, filter, hint, periodFields, wrapped } from "./oversight_parts.js";

async function verify({ report }) {
  const { rows, summary } = await postForList("audit-log/verify", {}, report);
  const [entries, tampered] = [summary.entries, summary.tampered].map(number);
  const state = (chain) =>
    chain.state === "intact" ? badge("good", t("Intact", "完好")) : badge("bad", t("Tampered", "被篡改"));
  const columns = [
    column("chain", "Chain", "日志链"),
    { name: "state", cell: state },
    "from",
    "to",
    column("entries", "Entries", "条数"),
    column("remark", "Remark", "说明", (chain) => wrapped(chain.remark)),
  ];
  const text = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  return [
    summary.tampered
      ? notice("bad", t(
        `Chains that were tampered with: ${tampered}. Keep this report, and tell your security officer.`,
        `有 ${tampered} 条日志链被篡改。请保存本报告，并通知安全负责人。`,
      ))
      : notice("good", t(`The log is intact: ${entries} entries.`, `日志完好，共 ${entries} 条。`)),
    longTable(columns, rows),
    h("div.actions", null, downloadLink(t("Download this report", "下载本报告"), "audit-report.jsonl", text)),
  ];
}

function verification() {
  const earlier = field(t("An earlier report (optional)", "以前的报告（可不选）"), "report", { type: "file" });
  return h(
    "details.card",
    null,
    h("summary", null, t("Verify the log", "校验日志")),
    hint(t(
      "Keep each report where administrators cannot write. Against it, a later check also shows a log that was put back.",
      "请将报告保存在管理员无法改写之处。日后对照该报告校验，还能发现日志被回退。",
    )),
    form(earlier, t("Verify", "校验"), verify),
  );
}

/** `json` is an object as text, or null. */
function pairs(json) {
  const spell = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(JSON.parse(json) ?? {}).map(([name, value]) => `${name}=${spell(value)} `);
}

function details({ parameters, facts, counts, error }) {
  return wrapped(pairs(parameters), pairs(facts), h("div.muted", null, pairs(counts), error));
}

export const auditLog = {
  path: "audit-log",
  role: "auditor",
  title: () => t("Audit log", "审计日志"),
  draw({ user, from, to }) {
    const columns = [
      "time",
      "user",
      column("address", "Address", "来源地址"),
      column("route", "Request", "请求"),
      column("status", "Result", "结果", ({ status }) => badge(status < 400 ? "good" : "bad", status)),
      column("parameters", "Details", "详情", details),
    ];
    return [
      verification(),
      filter("audit-log", [field(word("user"), "user", { value: user }), periodFields({ from, to })]),
      pagedTable("audit-log", { user, from, to }, columns, t(
        "No entry fits. Widen the filter.",
        "没有符合条件的日志，请放宽筛选条件。",
      )),
    ];
  },
};
