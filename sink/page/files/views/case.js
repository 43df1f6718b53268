// One case: its evidence, which never changes, and what is still to do.
import { refresh } from "../address.js";
import { get, post, session, url } from "../api.js";
import { h } from "../dom.js";
import { button, field, form } from "../forms.js";
import { language, t, word } from "../language.js";
import { loading } from "../states.js";
import { time } from "../tables.js";
import { maskCards } from "./cards.js";
import { caseName, caseWord } from "./cases.js";
import { evidenceDetails, verdictBox } from "./evidence.js";
import { facts } from "./facts.js";

async function change(step, { number }, body) {
  await post(`cases/${step}`, { number }, body);
  refresh();
}

function noticeLink({ number }, code, label) {
  return h(
    "a.button",
    { href: url("cases/notice", { number, language: code }), target: "_blank" },
    label,
  );
}

function secondCheck(entry) {
  if (entry.status !== "open") return null;
  if (entry.opened_by === session.user) {
    return h(
      "p.muted",
      null,
      t(
        "Until it is closed, a colleague can confirm it as second checker.",
        "办结前，可由另一位同事复核。",
      ),
    );
  }
  return h(
    "div.actions",
    null,
    button(t("Confirm as second checker", "复核确认"), () => change("check", entry)),
  );
}

function progress(entry) {
  const result = field(caseWord("result"), "result", { required: true, maxlength: 300 });
  const close = (values) => change("close", entry, { result: maskCards(values.result) });
  return h(
    "section.card",
    null,
    h("h2", null, caseName(entry.number)),
    facts([
      [word("status"), caseWord(entry.status)],
      [caseWord("opened"), time(entry.opened)],
      ...["opened_by", "checked_by", "closed_by", "result"].map((name) => [
        caseWord(name),
        entry[name],
      ]),
    ]),
    secondCheck(entry),
    entry.status !== "closed" && form(result, t("Close the case", "办结"), close),
    h(
      "div.actions",
      null,
      noticeLink(entry, "zh", t("Notice in Chinese", "中文通知书")),
      noticeLink(entry, "en", t("Notice in English", "英文通知书")),
    ),
  );
}

function comments(entry) {
  const text = field(t("New comment", "新备注"), "text", { required: true, maxlength: 2000 });
  const add = (values) => change("comment", entry, { text: maskCards(values.text) });
  return h(
    "section.card",
    null,
    h("h2", null, t("Comments", "备注")),
    entry.comments.map((comment) =>
      h(
        "p.comment",
        null,
        h("span.muted", null, comment.user, " · ", time(comment.time)),
        comment.text,
      ),
    ),
    form(text, t("Add", "添加"), add),
  );
}

export const oneCase = {
  path: "case",
  role: "teller",
  hidden: true,
  title: () => t("Case", "查询单"),
  draw: ({ number }) =>
    loading(async () => {
      const entry = await get("cases/show", { number, language });
      return [
        verdictBox(entry.evidence),
        h("div.case", null, progress(entry), comments(entry)),
        evidenceDetails(entry.evidence),
      ];
    }),
};
