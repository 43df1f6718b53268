// Where a note has been: its sightings as a timeline, and apart from them those that may be it.
import { address, go } from "../address.js";
import { list } from "../api.js";
import { h } from "../dom.js";
import { field, form } from "../forms.js";
import { t, word } from "../language.js";
import { containerLink, deviceLink, transactionLink } from "../links.js";
import { empty, notice } from "../states.js";
import { PAGE_ROWS, pages, time } from "../tables.js";
import { facts } from "./facts.js";
import { missingData } from "./missing.js";
import { denomination, flags, lazyPictures, markedSerial } from "./sighting.js";

const isRange = (typed) => /\.\.|~/.test(typed.normalize("NFKC"));

function characters(typed) {
  return typed
    .normalize("NFKC")
    .replaceAll("_", "?")
    .replace(/[^\p{L}\d*?]/gu, "");
}

const isOneSerial = (typed) => !isRange(typed) && !characters(typed).includes("?");

/** A serial alone does not identify a note, so notes are never merged. */
function byNote(rows) {
  const notes = new Map();
  for (const row of rows) {
    const key = JSON.stringify([row.serial, row.currency, row.value, row.edition]);
    notes.set(key, [...(notes.get(key) ?? []), row]);
  }
  return [...notes.values()];
}

function stop(row, pictureOf) {
  return h(
    "li",
    null,
    h("div.when", null, h("strong", null, word(row.event)), time(row.time), flags(row)),
    facts([
      [word("branch"), row.branch],
      [word("device"), deviceLink(row.device, row.time)],
      [word("transaction"), transactionLink(row.transaction)],
      [word("container"), containerLink(row.container)],
      [word("operator"), row.operator],
      [word("account"), row.account],
    ]),
    pictureOf(row),
  );
}

function journey(rows, wanted, pictureOf) {
  const [{ serial, currency, value, match }] = rows;
  const inOrder = rows.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time));
  return h(
    `article.card.journey.${match}`,
    null,
    h(
      "div.heading",
      null,
      h("h3", null, markedSerial(serial, match === "exact" ? serial : wanted)),
      h("span.muted", null, denomination(rows[0])),
      match === "exact" &&
        h(
          "a",
          { href: address("dispute", { serial, currency, value }) },
          t("Check a dispute", "核查争议"),
        ),
    ),
    h(
      "ol",
      null,
      inOrder.map((row) => stop(row, pictureOf)),
    ),
  );
}

function journeys(rows, typed) {
  const wanted = isRange(typed) ? undefined : characters(typed);
  const pictureOf = lazyPictures(rows);
  const headings = {
    exact: t("Sightings, newest first", "流转记录（最新在前）"),
    possible: t("Possible matches: what was read fits", "可能一致：已识别的字符相符"),
    near: t("Near matches: one character differs", "相近号码：相差一位"),
  };
  return Object.entries(headings).map(([match, heading]) => {
    const notes = byNote(rows.filter((row) => row.match === match));
    const cards = notes.map((note) => journey(note, wanted, pictureOf));
    return cards.length > 0 && h("section", null, h("h2", null, heading), cards);
  });
}

function notFound(hasOthers, near) {
  const advice = hasOthers
    ? t("Compare the other matches with the note.", "请将其他结果与钞票核对。")
    : near
      ? t("Check the serial, and the coverage below.", "请核对号码，并查看下方的数据覆盖情况。")
      : t("Check the serial, or include near matches.", "请核对号码，或勾选“包含相近号码”。");
  return notice(
    "warn",
    h(
      "strong",
      null,
      t("Not found: no stored sighting matches exactly.", "未找到：没有完全一致的记录。"),
    ),
    h("p", null, advice),
  );
}

function results(serial, near) {
  const [path, question] = isOneSerial(serial)
    ? ["trace", { serial, near }]
    : ["search", { [isRange(serial) ? "range" : "pattern"]: serial, possible: near }];
  // Only the first page has the coverage, and only the last can say "not found".
  let coverage;
  let isFound = false;
  function show(rows, summary) {
    coverage ??= summary.coverage;
    isFound ||= summary.exact > 0;
    const isAbsent = !isFound && summary.next == null;
    return [
      isAbsent && notFound(rows.length > 0, near),
      journeys(rows, serial),
      isAbsent && missingData(coverage),
    ];
  }
  return pages((position) => list(path, { ...question, limit: PAGE_ROWS, position }), show);
}

export const trace = {
  path: "trace",
  role: "teller",
  title: () => t("Trace a note", "追踪钞票"),
  draw({ serial, near }) {
    const fields = [
      field(t("Serial, pattern or range", "冠字号码、通配号码或号段"), "serial", {
        value: serial,
        class: "serial",
        required: true,
        autofocus: true,
        spellcheck: "false",
        onfocus: (event) => event.target.select(),
      }),
      field(t("Include near matches", "包含相近号码"), "near", { type: "checkbox", value: near }),
    ];
    const help = t(
      "Type a serial. Put ? for a character that you cannot read (AB1234??78), or give a range (AB12345600..AB12345699).",
      "请输入冠字号码。看不清的字符用 ? 代替（AB1234??78），也可输入号段（AB12345600..AB12345699）。",
    );
    return [
      h(
        "div.card.search",
        null,
        form(fields, t("Search", "查询"), (values) => go("trace", values)),
      ),
      serial ? results(serial, Boolean(near)) : empty(help),
    ];
  },
};
