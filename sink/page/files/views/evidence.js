// A dispute's verdict and the evidence for it. The sink words the verdict and the reasons.
import { h } from "../dom.js";
import { number, t, word } from "../language.js";
import { badge, containerLink, deviceLink, serialLink, transactionLink } from "../links.js";
import { notice } from "../states.js";
import { longTable, table, time } from "../tables.js";
import { facts } from "./facts.js";
import { denomination, flags, markedSerial, money, picture, remarks } from "./sighting.js";

export const VERDICT_TONES = {
  "paid-out": "bad",
  possibly: "warn",
  "not-paid-out": "good",
  "cannot-tell": "plain",
};

export function verdictBox({ verdict, text, reasons, cassettes }) {
  return notice(
    VERDICT_TONES[verdict],
    h("h2.verdict", null, text),
    [...reasons, cassettes].map((reason) => reason && h("p", null, reason.text)),
  );
}

function withdrawalFacts({ serial, currency, value, withdrawal }) {
  const note = [word("serial"), [serialLink(serial), " ", money(currency, value)]];
  if (!withdrawal) return facts([note]);
  return facts([
    note,
    [word("withdrawal"), time(withdrawal.time)],
    [word("branch"), withdrawal.branch],
    [word("device"), deviceLink(withdrawal.device, withdrawal.time)],
    [word("transaction"), transactionLink(withdrawal.transaction)],
    [t("Card", "卡号"), withdrawal.account],
    [
      t("Amount booked", "记账金额"),
      withdrawal.amount && money(withdrawal.currency, withdrawal.amount),
    ],
    [
      t("Notes add up to", "钞票合计"),
      withdrawal.total && money(withdrawal.currency, withdrawal.total),
    ],
    [word("notes"), number(withdrawal.notes)],
    [t("Not fully read", "未完整识别"), withdrawal.unread > 0 && number(withdrawal.unread)],
    [t("Remark", "备注"), remarks(withdrawal.remark).join(" · ")],
  ]);
}

function exhibitImage(row) {
  if (row.image) return picture(row.image, row.serial);
  return h(
    "span.muted",
    null,
    row.image_left_out ? t("Left out", "未附图像") : t("No image", "无图像"),
  );
}

function exhibits(heading, rows, wanted) {
  const isMatch = (row) => row.match !== "none";
  const columns = [
    { name: "serial", cell: (row) => markedSerial(row.serial, isMatch(row) ? wanted : undefined) },
    { label: t("Image", "图像"), cell: exhibitImage },
    {
      label: t("Match", "比对"),
      cell: (row) => [isMatch(row) && badge("plain", word(row.match)), " ", flags(row)],
    },
    { label: word("value"), cell: denomination },
    { name: "event", cell: (row) => word(row.event) },
    "time",
    "received",
    "branch",
    { name: "device", cell: (row) => deviceLink(row.device, row.time) },
    { name: "transaction", cell: (row) => transactionLink(row.transaction) },
  ];
  return rows.length > 0 && [h("h2", null, heading), longTable(columns, rows)];
}

function leftOut(count) {
  return (
    count > 0 &&
    h("p.muted", null, t(`Not listed here: ${number(count)}`, `未列出：${number(count)}`))
  );
}

function serials({ notes, withdrawal, serial: wanted }) {
  if (!notes.length) return null;
  function item({ serial, outcome }) {
    const text = serial === wanted ? h("mark.serial", null, serial) : markedSerial(serial);
    return h("li", null, outcome ? [h("s", null, text), " ", word(outcome)] : text);
  }
  return [
    h("h2", null, t("Serials of this withdrawal", "本笔取款的冠字号码")),
    h("ul.card.serials", null, notes.map(item)),
    leftOut(withdrawal.notes + withdrawal.kept_back - notes.length),
  ];
}

function loads({ cassettes, serial }) {
  if (!cassettes?.loads.length) return null;
  const columns = [{ name: "container", cell: (row) => containerLink(row.container) }, "time"];
  return [
    h("h2", null, t("Cassettes then loaded", "当时装入的钞箱")),
    table(columns, cassettes.loads),
    exhibits(t("Matches in the cassettes", "钞箱中相符的钞票"), cassettes.matches, serial),
  ];
}

export function evidenceDetails(evidence) {
  const { serial, matches, elsewhere } = evidence;
  return [
    h("div.card", null, withdrawalFacts(evidence)),
    exhibits(t("Notes to compare", "待核对的钞票"), matches, serial),
    serials(evidence),
    loads(evidence),
    exhibits(t("The note's other sightings", "该钞票的其他记录"), elsewhere, serial),
    leftOut(evidence.elsewhere_in_all - elsewhere.length),
  ];
}
