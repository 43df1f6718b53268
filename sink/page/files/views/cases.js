// The list of cases.
import { address, go } from "../address.js";
import { h } from "../dom.js";
import { field, form } from "../forms.js";
import { glossary, t } from "../language.js";
import { badge, serialLink } from "../links.js";
import { pagedTable } from "../tables.js";
import { VERDICT_TONES } from "./evidence.js";

export const caseWord = glossary({
  open: ["Open", "待处理"],
  checked: ["Checked", "已复核"],
  closed: ["Closed", "已办结"],
  opened: ["Opened", "建立时间"],
  opened_by: ["Handled by", "经办人"],
  checked_by: ["Checked by", "复核人"],
  closed_by: ["Closed by", "办结人"],
  result: ["Result", "处理结果"],
  "paid-out": ["Paid out", "本行付出"],
  possibly: ["Possibly", "可能付出"],
  "not-paid-out": ["Not paid out", "非本笔付出"],
  "cannot-tell": ["Cannot tell", "无法判定"],
});

export function caseName(number) {
  return t(`Case ${number}`, `查询单 ${number}`);
}

function columns() {
  const named = (name, cell) => ({ name, label: caseWord(name), cell });
  return [
    {
      label: t("Case", "查询单"),
      cell: ({ number }) => h("a", { href: address("case", { number }) }, caseName(number)),
    },
    named("opened"),
    { name: "status", cell: (row) => caseWord(row.status) },
    { name: "serial", cell: (row) => serialLink(row.serial) },
    {
      label: t("Verdict", "结论"),
      cell: (row) => badge(VERDICT_TONES[row.verdict], caseWord(row.verdict)),
    },
    "branch",
    "device",
    named("opened_by"),
    named("checked_by"),
    named("result", (row) => row.result && h("span.wrap", null, row.result)),
  ];
}

export const cases = {
  path: "cases",
  role: "teller",
  title: () => t("Cases", "查询单"),
  draw({ status }) {
    const options = [
      ["", t("All", "全部")],
      ...["open", "checked", "closed"].map((code) => [code, caseWord(code)]),
    ];
    const choice = field(t("Status", "状态"), "status", { value: status, options });
    const advice = t(
      "There is no such case. To open one, check a dispute.",
      "没有此类查询单。核查争议后即可建立。",
    );
    return [
      h(
        "div.card",
        null,
        form(choice, t("Show", "查询"), (values) => go("cases", values)),
      ),
      pagedTable("cases", { status }, columns(), advice),
    ];
  },
};
