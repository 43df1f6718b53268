// Devices whose records wait, because their agent is not enrolled for them.
import { post } from "../api.js";
import { button } from "../forms.js";
import { t } from "../language.js";
import { actionColumn, changing, column, hint, wholeTable } from "./oversight_parts.js";
import { reportReplay } from "./set_aside.js";

function waiting(changed) {
  function approveButton({ device, agent }) {
    const approve = async () =>
      reportReplay(await post("devices/approve", { device, agent }), changed, t(
        `Approved ${device}. `,
        `已批准 ${device}。`,
      ));
    return button(t("Approve", "批准"), approve, t(
      `Let ${agent} report for ${device}, and store what waits?`,
      `允许 ${agent} 为 ${device} 上报，并将等待中的数据入库？`,
    ));
  }
  const columns = [
    "device",
    "agent",
    column("blocks", "Blocks waiting", "等待的数据块"),
    column("time", "Since", "开始等待"),
    actionColumn(approveButton),
  ];
  return wholeTable("devices/pending", {}, columns, t(
    "No device awaits approval. There is nothing to do.",
    "没有等待批准的设备，无需处理。",
  ));
}

export const approval = {
  path: "approval",
  role: "administrator",
  title: () => t("Awaiting approval", "待批准设备"),
  draw: () => [
    hint(t(
      "An agent has reported for a device that it is not enrolled for. No search finds those records until you approve it.",
      "采集程序上报了未为其登记的设备。批准之前，这些记录无法被查到。",
    )),
    changing(waiting),
  ],
};
