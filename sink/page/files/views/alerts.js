// Sightings of watched serials, and device ids that came from two agents.
import { address } from "../address.js";
import { post, session } from "../api.js";
import { fill, h } from "../dom.js";
import { field, form } from "../forms.js";
import { clockTime, glossary, t, word } from "../language.js";
import { badge, deviceLink, serialLink, transactionLink } from "../links.js";
import { pagedTable, time } from "../tables.js";
import { anyOf, column, filter, periodFields, wrapped } from "./oversight_parts.js";

const term = glossary({
  open: ["Open", "待处理"],
  acknowledged: ["Acknowledged", "已确认"],
  watchlist: ["Watchlist", "监控名单"],
  device: ["Shared device id", "设备编号重复"],
});

function below(...parts) {
  return h("div.muted", null, parts.filter(Boolean).flatMap((part, i) => [i > 0 && " · ", part]));
}

function acknowledged(user, when, comment) {
  return [
    badge("good", term("acknowledged")),
    below(user, clockTime(when)),
    comment && wrapped(comment),
  ];
}

/** It changes in place, so that the list keeps its page. */
function state(alert) {
  if (alert.state !== "open") {
    return acknowledged(alert.acknowledged_by, alert.acknowledged, alert.comment);
  }
  const place = h("div", { tabindex: -1 });
  async function submit(values) {
    const comment = values.comment.trim();
    const answer = await post("alerts/acknowledge", { key: alert.key, comment });
    const shown = answer.acknowledged
      ? acknowledged(session.user, null, comment)
      : acknowledged(t("Earlier, by someone else", "此前已由他人确认"));
    fill(place, shown).focus();
  }
  function onclick() {
    const comment = field(t("Comment (optional)", "处理意见（可不填）"), "comment");
    fill(place, form(comment, t("Save", "保存"), submit)).querySelector("input").focus();
  }
  const opener = h("button", { type: "button", onclick }, t("Acknowledge", "确认"));
  return fill(place, badge("bad", term("open")), " ", opener);
}

function sighting(alert) {
  if (alert.kind === "device") return term("device");
  return [
    serialLink(alert.serial),
    alert.match !== "exact" && [" ", badge("warn", word(alert.match))],
    below([alert.currency, alert.value].join(" ").trim(), word(alert.event)),
  ];
}

function cause({ kind, agents, list, entry, serial, note }) {
  if (kind === "device") return wrapped(t(`Reported by ${agents}`, `上报方：${agents}`));
  const listLink = h("a", { href: address("watchlists", { name: list }) }, list);
  return wrapped(listLink, below(entry !== serial && entry, note));
}

export const alerts = {
  path: "alerts",
  role: "auditor",
  title: () => t("Alerts", "告警"),
  draw({ state: wanted, kind, list, from, to }) {
    const raised = (row) => below(t("Raised ", "告警于 ") + clockTime(row.raised).slice(0, 16));
    const columns = [
      { name: "serial", cell: sighting },
      { name: "state", cell: state },
      column("list", "Cause", "起因", cause),
      { name: "time", cell: (row) => [time(row.time), raised(row)] },
      { name: "device", cell: (row) => [deviceLink(row.device, row.time), below(row.branch)] },
      { name: "transaction", cell: (row) => transactionLink(row.transaction) },
    ];
    return [
      filter("alerts", [
        anyOf(word("state"), "state", wanted, ["open", "acknowledged"], term),
        anyOf(t("Kind", "类型"), "kind", kind, ["watchlist", "device"], term),
        field(term("watchlist"), "list", { value: list }),
        periodFields({ from, to }),
      ]),
      pagedTable("alerts", { state: wanted, kind, list, from, to }, columns, t(
        "No alert fits. Widen the filter, or add serials to a watchlist.",
        "没有符合条件的告警。请放宽筛选条件，或向监控名单添加冠字号码。",
      )),
    ];
  },
};
