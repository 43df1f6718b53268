// All that a device, a transaction or a container has on record, as events or as notes.
import { address, go } from "../address.js";
import { list } from "../api.js";
import { h } from "../dom.js";
import { field, form } from "../forms.js";
import { number, t, word } from "../language.js";
import { badge, containerLink, deviceLink, serialLink, transactionLink } from "../links.js";
import { empty } from "../states.js";
import { PAGE_ROWS, pages, table } from "../tables.js";
import { missingData } from "./missing.js";
import { denomination, flags, lazyPictures, money } from "./sighting.js";

const EVENT = {
  name: "event",
  cell: (row) => (row.event === "status" && row.status ? word(row.status) : word(row.event)),
};
const PLACE = [
  "branch",
  { name: "device", cell: (row) => deviceLink(row.device, row.time) },
  { name: "transaction", cell: (row) => transactionLink(row.transaction) },
];

function noteColumns(rows) {
  return [
    "time",
    { name: "serial", cell: (row) => [serialLink(row.serial), " ", flags(row)] },
    { name: "image", label: t("Image", "图像"), cell: lazyPictures(rows) },
    { name: "value", cell: denomination },
    EVENT,
    ...PLACE,
    { name: "container", cell: (row) => containerLink(row.container) },
    "operator",
    "account",
  ];
}

function notesLink({ device, transaction, started, time, notes, rejected }) {
  const href = address("journal", { device, transaction, from: started, to: time, show: "notes" });
  return notes + rejected > 0 && h("a", { href }, number(notes));
}

function eventColumns() {
  const count = (name, tone) => ({
    name,
    cell: (row) => row[name] > 0 && badge(tone, number(row[name])),
  });
  return [
    "time",
    EVENT,
    { name: "notes", cell: notesLink },
    { name: "value", label: t("Total", "合计"), cell: (row) => money(row.currency, row.value) },
    { name: "amount", label: t("Amount booked", "记账金额") },
    count("suspect", "bad"),
    count("rejected", "warn"),
    ...PLACE,
    "container",
    "operator",
    "account",
  ];
}

function records(question, byEvent) {
  const path = ["transaction", "container"].find((name) => question[name]) ?? "journal";
  const load = (position) =>
    list(path, { ...question, events: byEvent, limit: PAGE_ROWS, position });
  return pages(load, (rows, { coverage }) => {
    if (!rows.length) {
      const advice = t(
        "Nothing is on record. Check the name, or widen the period.",
        "没有记录。请核对名称，或扩大时间范围。",
      );
      return [empty(advice), missingData(coverage)];
    }
    const isUsed = (column) => rows.some((row) => row[column.name ?? column]);
    return table((byEvent ? eventColumns() : noteColumns(rows)).filter(isUsed), rows);
  });
}

export const journal = {
  path: "journal",
  role: "teller",
  title: () => t("Journal", "流水"),
  draw({ device, transaction, container, from, to, show = transaction ? "notes" : "events" }) {
    const question = { device, transaction, container, from, to };
    const fields = [
      Object.entries(question).map(([name, value]) =>
        field(word(name), name, {
          value,
          size: 14,
          placeholder: ["from", "to"].includes(name) && t("YYYY-MM-DD", "年-月-日"),
        }),
      ),
      field(t("List", "显示"), "show", {
        value: show,
        options: [
          ["events", t("Events", "业务")],
          ["notes", t("Notes", "钞票")],
        ],
      }),
    ];
    return [
      h(
        "div.card",
        null,
        form(fields, t("Show", "查询"), (values) => go("journal", values)),
      ),
      device || transaction || container
        ? records(question, show !== "notes")
        : empty(
            t("Give a device, a transaction or a container.", "请输入设备、交易流水号或钞箱。"),
          ),
    ];
  },
};
