// Fleet, alerts and administration.
import { t } from "../language.js";
import { agents } from "./agents.js";
import { alerts } from "./alerts.js";
import { approval } from "./approval.js";
import { auditLog } from "./audit_log.js";
import { clones } from "./clones.js";
import { coverageTable } from "./coverage_table.js";
import { fleet } from "./fleet.js";
import { regions } from "./regions.js";
import { setAside } from "./set_aside.js";
import { statistics } from "./statistics.js";
import { users } from "./users.js";
import { watchlists } from "./watchlists.js";

export const sections = [
  { label: () => t("Fleet", "设备"), views: [fleet, statistics, coverageTable] },
  { label: () => t("Alerts", "告警"), views: [alerts, watchlists, clones] },
  {
    label: () => t("Administration", "管理"),
    views: [users, agents, approval, setAside, auditLog, regions],
  },
];
