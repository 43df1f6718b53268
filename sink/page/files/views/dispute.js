// Did we pay this note out? Loading an address only asks; a click opens a case.
import { address, go } from "../address.js";
import { get, list, post } from "../api.js";
import { fill, h } from "../dom.js";
import { button, field, form } from "../forms.js";
import { language, number, t, word } from "../language.js";
import { empty, loading, notice } from "../states.js";
import { longTable } from "../tables.js";
import { lastFour } from "./cards.js";
import { evidenceDetails, verdictBox } from "./evidence.js";
import { money, remarks } from "./sighting.js";

function branchField(value) {
  const names = h("datalist", { id: "branches" });
  async function onfocus() {
    if (names.children.length) return;
    // A branch can be typed without these suggestions.
    const { rows } = await list("branches").catch(() => ({ rows: [] }));
    fill(
      names,
      rows.map((row) => h("option", { value: row.branch })),
    );
  }
  return [field(word("branch"), "branch", { value, list: names.id, onfocus }), names];
}

function questionForm(given, isAsked) {
  const input = (label, name, attributes) =>
    field(label, name, { value: given[name], ...attributes });
  const fields = [
    input(word("serial"), "serial", { required: true, autofocus: !isAsked, class: "serial" }),
    branchField(given.branch),
    input(t("Or device", "或设备"), "device"),
    input(t("Withdrawn around", "大约取款时间"), "around", {
      required: true,
      placeholder: t("YYYY-MM-DD hh:mm", "年-月-日 时:分"),
    }),
    input(t("Give or take", "前后范围"), "minutes", {
      options: [
        ["30", t("30 minutes", "30 分钟")],
        ["180", t("3 hours", "3 小时")],
        ["1440", t("A day", "1 天")],
      ],
    }),
    input(t("Card's last 4 digits", "卡号后四位"), "card", {
      inputmode: "numeric",
      pattern: "([^0-9０-９]*[0-9０-９]){4}.*",
    }),
    input(t("Amount withdrawn", "取款金额"), "amount", { inputmode: "decimal" }),
    input(t("Note's currency", "钞票币种"), "currency"),
    input(t("Note's value", "钞票面额"), "value", { inputmode: "decimal" }),
  ];
  function submit(values) {
    if (!values.branch && !values.device)
      return notice("warn", t("Give a branch or a device.", "请输入网点或设备。"));
    return go("dispute", { ...values, card: lastFour(values.card) });
  }
  return h("div.card.question", null, form(fields, t("Check", "核查"), submit));
}

function pickLink(given, withdrawal, label) {
  return h(
    "a.button",
    { href: address("dispute", { ...given, withdrawal: withdrawal.reference }) },
    label,
  );
}

function choices({ choose, choose_in_all: count }, given) {
  const direction = (row) =>
    row.direction !== "out" && t("In or out is not on record", "未记录收付方向");
  const columns = [
    { label: "", cell: (row) => pickLink(given, row, t("Pick", "选择")) },
    "time",
    { name: "account", label: t("Card", "卡号") },
    { name: "amount", cell: (row) => money(row.currency, row.amount ?? row.total) },
    "notes",
    "device",
    "branch",
    "transaction",
    {
      label: t("Remark", "备注"),
      cell: (row) => [direction(row), ...remarks(row.remark)].filter(Boolean).join(" · "),
    },
  ];
  const [shown, all] = [number(choose.length), number(count)];
  return [
    h(
      "h2",
      null,
      t("Pick the withdrawal that fits the customer's receipt", "请选择与客户凭条相符的取款"),
    ),
    count > choose.length &&
      notice(
        "warn",
        t(
          `These are ${shown} of ${all}. Add the card or the amount.`,
          `共 ${all} 笔，仅列出 ${shown} 笔。请补充卡号或金额。`,
        ),
      ),
    longTable(
      columns,
      choose.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time)),
    ),
  ];
}

async function answer(given) {
  const { serial, currency, value, withdrawal, ...narrowing } = given;
  const question = { serial, currency, value, ...(withdrawal ? { withdrawal } : narrowing) };
  const evidence = await get("dispute", { ...question, language });
  if (evidence.choose) return choices(evidence, given);
  async function openCase() {
    const opened = await post("dispute", question);
    if (opened.choose) go("dispute", given);
    else go("case", { number: opened.case });
  }
  return [
    verdictBox(evidence),
    h(
      "div.actions",
      null,
      button(t("Open a case", "建立查询单"), openCase),
      evidence.reasons.some(({ code }) => code === "unconfirmed-pick") &&
        pickLink(
          given,
          evidence.withdrawal,
          t("This is the customer's withdrawal", "确认是客户的这笔取款"),
        ),
      withdrawal &&
        given.around &&
        h(
          "a.button",
          { href: address("dispute", { ...given, withdrawal: null }) },
          t("Pick another", "重新选择"),
        ),
    ),
    evidenceDetails(evidence),
  ];
}

export const dispute = {
  path: "dispute",
  role: "teller",
  title: () => t("Check a dispute", "核查争议"),
  draw({ serial, currency, value, withdrawal, branch, device, around, minutes, amount, card }) {
    const given = {
      serial,
      currency,
      value,
      withdrawal,
      branch,
      device,
      around,
      minutes,
      amount,
      card: lastFour(card),
    };
    const isAsked = Boolean(serial && (withdrawal || around));
    const help = t(
      "Give the note's serial, and where and when the customer withdrew it. The card and the amount are optional.",
      "请输入钞票的冠字号码，以及客户取款的地点和时间。卡号和金额可不填。",
    );
    return [questionForm(given, isAsked), isAsked ? loading(() => answer(given)) : empty(help)];
  },
};
