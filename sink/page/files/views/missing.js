// What "not found" is worth: the devices and periods for which data may still be missing.
import { h } from "../dom.js";
import { clockTime, number, t, word } from "../language.js";
import { deviceLink } from "../links.js";
import { table, time } from "../tables.js";

function reach({ devices, unknown, complete_through: through }) {
  if (!through)
    return t("No device is known to have reported everything.", "尚无设备确认已完整上报。");
  const [known, all, end] = [number(devices - unknown), number(devices), clockTime(through)];
  return t(
    `${known} of ${all} devices have reported through ${end}.`,
    `${all} 台设备中有 ${known} 台已上报至 ${end}。`,
  );
}

function expiry(until) {
  return t(
    `Retention: data stored until ${until} may have been deleted.`,
    `${until} 及之前存入的数据可能已因超过保存期限而删除。`,
  );
}

export function missingData(coverage) {
  if (!coverage) return null;
  const { gaps } = coverage;
  const more = coverage.gaps_in_all - gaps.length;
  const columns = [
    { name: "device", cell: (gap) => deviceLink(gap.device) },
    "branch",
    { name: "reason", cell: (gap) => word(gap.reason) },
    { name: "from", cell: (gap) => time(gap.from) ?? t("The beginning", "最初") },
    { name: "to", cell: (gap) => time(gap.to) ?? t("Now", "至今") },
  ];
  return h(
    "section.missing",
    null,
    h("h2", null, t("Coverage", "数据覆盖情况")),
    coverage.expired_until && h("p", null, expiry(clockTime(coverage.expired_until))),
    h(
      "p",
      null,
      reach(coverage),
      gaps.length > 0 && t(" Data may be missing for:", "以下数据可能缺失："),
    ),
    gaps.length > 0 && table(columns, gaps),
    more > 0 &&
      h(
        "p.muted",
        null,
        t(`More such periods: ${number(more)}`, `另有 ${number(more)} 个此类时段`),
      ),
  );
}
