// The views of tellers, and the auditor's batch lookup.
import { t } from "../language.js";
import { batch } from "./batch.js";
import { oneCase } from "./case.js";
import { cases } from "./cases.js";
import { dispute } from "./dispute.js";
import { job } from "./job.js";
import { journal } from "./journal.js";
import { trace } from "./trace.js";

export const sections = [
  { label: () => t("Trace", "追踪"), views: [trace, journal] },
  { label: () => t("Disputes", "争议"), views: [dispute, cases, oneCase] },
  { label: () => t("Batch lookup", "批量查询"), views: [batch, job] },
];
