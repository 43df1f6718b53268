// The enrolled agents.
import { list, post } from "../api.js";
import { h } from "../dom.js";
import { button, field } from "../forms.js";
import { t } from "../language.js";
import { badge } from "../links.js";
import { loading } from "../states.js";
import { longTable } from "../tables.js";
import { actionColumn, changing, column, filter, wrapped } from "./oversight_parts.js";

const DEVICES_SHOWN = 12;

function devices(agent) {
  if (agent.any_device) return t("Any device", "任意设备");
  const names = [...new Set([agent.name, ...(agent.devices?.split(",") ?? [])])];
  const more = names.length - DEVICES_SHOWN;
  return wrapped(names.slice(0, DEVICES_SHOWN).join(", "), more > 0 && t(` and ${more} more`, ` 及另外 ${more} 台`));
}

function revocation({ name }, changed) {
  async function revoke() {
    await post("agents/revoke", { name });
    changed(t(
      `Revoked ${name}. What it has not delivered stays in its spool.`,
      `已吊销 ${name}。尚未上报的数据仍保留在其本地缓存中。`,
    ));
  }
  return button(t("Revoke", "吊销"), revoke, t(
    `Revoke ${name}? It delivers nothing until it is enrolled with a new key.`,
    `吊销 ${name}？在用新密钥重新登记之前，它将无法上报。`,
  ));
}

async function agentTable(text, changed) {
  const state = (agent) =>
    agent.state === "revoked" ? badge("bad", t("Revoked", "已吊销")) : badge("good", t("Enrolled", "已登记"));
  const key = ({ public_key: whole }) => whole && h("span.serial", { title: whole }, `${whole.slice(0, 16)}…`);
  const columns = [
    "name",
    { name: "state", cell: state },
    column("devices", "Reports for", "负责的设备", devices),
    column("public_key", "Public key", "公钥", key),
    actionColumn((agent) => agent.state !== "revoked" && revocation(agent, changed)),
  ];
  const sought = text.trim().toLowerCase();
  const rows = (await list("agents")).rows.filter((agent) =>
    [agent.name, agent.devices].join(",").toLowerCase().includes(sought),
  );
  return longTable(columns, rows, t(
    "No agent fits. Widen the filter, or enrol one with “notetrail agents enrol”.",
    "没有符合条件的采集程序。请放宽筛选条件，或用“notetrail agents enrol”登记。",
  ));
}

export const agents = {
  path: "agents",
  role: "administrator",
  title: () => t("Agents", "采集程序"),
  draw: ({ text = "" }) => [
    filter("agents", field(t("Agent or device", "采集程序或设备"), "text", { value: text })),
    changing((changed) => loading(() => agentTable(text, changed))),
  ],
};
