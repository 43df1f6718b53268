// One batch lookup: its progress, then its summary and files. Its rows never enter the page.
import { address, refresh } from "../address.js";
import { get, post, url } from "../api.js";
import { fill, h } from "../dom.js";
import { button } from "../forms.js";
import { glossary, number, t, word } from "../language.js";
import { badge } from "../links.js";
import { failure, loading, notice } from "../states.js";
import { time } from "../tables.js";
import { facts } from "./facts.js";
import { missingData } from "./missing.js";

const PAUSE_MS_MIN = 250;
const PAUSE_MS_MAX = 4000;

export const jobWord = glossary({
  uploading: ["Uploading", "正在上传"],
  queued: ["Queued", "排队中"],
  running: ["Running", "查询中"],
  done: ["Done", "已完成"],
  failed: ["Failed", "失败"],
  cancelled: ["Cancelled", "已取消"],
  entries: ["Entries", "条目"],
  found: ["Found", "已找到"],
  not_found: ["Not found", "未找到"],
  invalid: ["Invalid", "无效"],
  possible: ["Possible matches", "可能一致"],
  different: ["Other currency or value", "币种或面额不同"],
  expires: ["Kept until", "保留至"],
});

const isOpen = ({ state }) => ["uploading", "queued", "running"].includes(state);

export function jobState({ state }) {
  return badge(
    { done: "good", failed: "bad", cancelled: "plain" }[state] ?? "warn",
    jobWord(state),
  );
}

/** Polls ever more slowly, until the job ends or the view is left. */
function progress(first, reload) {
  const { id } = first;
  const bar = h("progress", { "aria-label": t("Progress", "进度") });
  const words = h("span");
  const cancel = button(t("Cancel", "取消"), () => post("jobs/cancel", { id }).then(refresh));
  const place = h(
    "div",
    null,
    h("div.progress", null, words, bar, cancel),
    h(
      "p.muted",
      null,
      t(
        "You can leave, and come back later under Batch lookup.",
        "可以离开此页，稍后在“批量查询”中查看。",
      ),
    ),
  );
  function show({ state, done, entries }, pause) {
    fill(words, jobWord(state), entries > 0 && ` ${number(done)} / ${number(entries)}`);
    if (entries > 0) bar.value = done / entries;
    setTimeout(poll, pause, Math.min(pause * 1.5, PAUSE_MS_MAX));
  }
  async function poll(pause) {
    if (!place.isConnected) return;
    try {
      const latest = await get("jobs/show", { id });
      if (isOpen(latest)) show(latest, pause);
      else if (place.isConnected) reload();
    } catch (error) {
      fill(place, failure(error, reload));
    }
  }
  show(first, PAUSE_MS_MIN);
  return place;
}

function downloads({ id }, format) {
  const label = format.toUpperCase();
  const saver = (path, ending) => async () => {
    // This makes the sink write the file, so that a failure shows here. The browser then streams it.
    await get("jobs/manifest", { id, format });
    h("a", { href: url(path, { id, format }), download: `lookup-${id}.${ending}` }).click();
  };
  return [
    button(t(`Download ${label}`, `下载 ${label}`), saver("jobs/result", format)),
    button(
      t(`${label} manifest`, `${label} 签名凭证`),
      saver("jobs/manifest", `${format}.manifest`),
    ),
  ];
}

function summary(job) {
  const counts = [
    "entries",
    "found",
    "not_found",
    "invalid",
    ...["possible", "different"].filter((name) => job[name]),
  ];
  return [
    h("div.counts", null, facts(counts.map((name) => [jobWord(name), number(job[name] ?? 0)]))),
    job.skipped &&
      notice(
        "warn",
        t("Part of the file was skipped:", "已跳过文件的部分内容："),
        h("p.lines", { lang: "en" }, job.skipped),
      ),
    h("div.actions", null, downloads(job, "xlsx"), downloads(job, "csv")),
  ];
}

function outcome(job, reload) {
  if (isOpen(job)) return progress(job, reload);
  if (job.state === "done") return summary(job);
  if (job.state === "cancelled")
    return notice("plain", t("This lookup was cancelled.", "此查询已取消。"));
  return notice(
    "bad",
    h(
      "strong",
      null,
      t(
        "The lookup failed. Check the file and its encoding, and start again.",
        "查询失败。请检查文件及其编码后重新查询。",
      ),
    ),
    h("p", { lang: "en" }, job.error),
  );
}

function describe(job, reload) {
  return [
    h(
      "section.card",
      null,
      facts([
        [word("name"), job.name],
        [word("state"), !isOpen(job) && jobState(job)],
        [word("user"), job.user],
        [word("time"), time(job.created)],
        [word("from"), time(job.options.from)],
        [word("to"), time(job.options.to)],
        [jobWord("expires"), job.state === "done" && time(job.expires)],
      ]),
      outcome(job, reload),
    ),
    h("a", { href: address("batch") }, t("Look up another list", "查询其他清单")),
    job.state === "done" && missingData(job.coverage),
  ];
}

export const job = {
  path: "job",
  role: "auditor",
  hidden: true,
  title: () => t("Batch lookup", "批量查询"),
  draw: ({ id }) => loading(async (reload) => describe(await get("jobs/show", { id }), reload)),
};
