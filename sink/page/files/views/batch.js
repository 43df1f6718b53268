// Starts the lookup of a list, and shows the earlier ones.
import { address, go } from "../address.js";
import { list, may, post } from "../api.js";
import { fill, h } from "../dom.js";
import { field, form, listFileFields } from "../forms.js";
import { number, t, word } from "../language.js";
import { loading, notice } from "../states.js";
import { longTable } from "../tables.js";
import { jobState, jobWord } from "./job.js";

const PART_BYTES = 4 << 20;
// A text box that holds much more than this makes the browser crawl.
const BOX_CHARACTERS_MAX = 100_000;

/** The three ways to give a list. `chosen()` is {file, isText} for the one last used, or null. */
function listChooser() {
  let held = null;
  const status = h("strong", { role: "status" });
  const chooser = h("input", {
    type: "file",
    hidden: true,
    onchange: () => hold(chooser.files[0]),
  });
  const box = h("textarea.serial", {
    rows: 4,
    spellcheck: "false",
    onpaste,
    oninput: () => hold(null),
  });
  const pasted = (text) => new File([text], t("Pasted list", "粘贴的清单"));

  function hold(file, isText = false) {
    held = file ? { file, isText } : null;
    if (file) box.value = "";
    if (file !== chooser.files[0]) chooser.value = "";
    fill(status, file && `${file.name} · ${number(Math.ceil(file.size / 1024))} KiB`);
  }
  function onpaste(event) {
    const text = event.clipboardData.getData("text");
    if (text.length <= BOX_CHARACTERS_MAX) return;
    event.preventDefault();
    hold(
      pasted(box.value.slice(0, box.selectionStart) + text + box.value.slice(box.selectionEnd)),
      true,
    );
  }
  function ondrop(event) {
    const { files } = event.dataTransfer;
    if (!files.length) return;
    event.preventDefault();
    hold(files.length === 1 ? files[0] : null);
    if (files.length > 1) fill(status, t("Drop one file at a time.", "每次只能拖入一个文件。"));
  }
  // The browser's own file button would not follow the page's language.
  const choose = h(
    "button",
    { type: "button", onclick: () => chooser.click() },
    t("Choose a file", "选择文件"),
  );
  const dropHint = t("Or drop it here: XLSX, CSV or text", "或将文件拖到此处：XLSX、CSV 或文本");
  const pasteHint = t(
    "Or paste serials, patterns and ranges, one a line",
    "或粘贴冠字号码、通配号码或号段，每行一个",
  );
  const element = h(
    "div.drop",
    { ondragover: (event) => event.preventDefault(), ondrop },
    h("div.file", null, choose, chooser, h("span.muted", null, dropHint), status),
    h("label.field", null, h("span", null, pasteHint), box),
  );
  return {
    element,
    chosen: () => held ?? (box.value.trim() ? { file: pasted(box.value), isText: true } : null),
  };
}

/** It goes on if the view is left, but not if the page is closed. */
async function upload(file, options, place) {
  const warn = (event) => event.preventDefault();
  const { id } = await post("jobs/create", {
    ...options,
    name: [...file.name].slice(-60).join(""),
  });
  const bar = h("progress", { max: file.size, value: 0, "aria-label": jobWord("uploading") });
  let isCancelled = false;
  const cancel = h(
    "button",
    { type: "button", onclick: () => (isCancelled = true) },
    t("Cancel", "取消"),
  );
  fill(place, h("div.progress", null, jobWord("uploading"), bar, cancel));
  addEventListener("beforeunload", warn);
  try {
    for (let offset = 0; offset < file.size && !isCancelled; offset += PART_BYTES) {
      bar.value = (
        await post("jobs/upload", { id, offset }, file.slice(offset, offset + PART_BYTES))
      ).list_bytes;
    }
    await (isCancelled
      ? post("jobs/cancel", { id })
      : post("jobs/start", { id, bytes: file.size }));
  } catch (error) {
    await post("jobs/cancel", { id }).catch(() => {});
    throw error;
  } finally {
    removeEventListener("beforeunload", warn);
    fill(place);
  }
  if (place.isConnected) go("job", { id });
}

function lookupForm() {
  const chooser = listChooser();
  const place = h("div");
  const day = { size: 11, placeholder: t("Any time", "不限") };
  const fields = [
    chooser.element,
    listFileFields(),
    field(t("Seen from", "开始日期"), "from", day),
    field(t("Seen until", "结束日期"), "to", day),
    field(t("Include possible matches", "包含可能一致的记录"), "possible", { type: "checkbox" }),
    field(t("One row an entry", "每条只出一行"), "summary", { type: "checkbox" }),
  ];
  function submit({ encoding, column, ...options }) {
    const { file, isText } = chooser.chosen() ?? {};
    if (!file)
      return notice("warn", t("Choose a file or paste a list first.", "请先选择文件或粘贴清单。"));
    return upload(
      file,
      { ...options, encoding: !isText && encoding, column: column && `serial=${column}` },
      place,
    );
  }
  return h("div.card", null, form(fields, t("Look up", "开始查询"), submit), place);
}

async function earlier() {
  const { rows } = await list("jobs");
  const columns = [
    { name: "name", cell: ({ id, name }) => h("a", { href: address("job", { id }) }, name) },
    { name: "created", label: word("time") },
    ...(may("administrator") ? ["user"] : []),
    { name: "state", cell: jobState },
    ...["entries", "found", "not_found", "invalid", "expires"].map((name) => ({
      name,
      label: jobWord(name),
    })),
  ];
  rows.sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
  return longTable(
    columns,
    rows,
    t("None yet. A result stays here for seven days.", "暂无。查询结果在此保留七天。"),
  );
}

export const batch = {
  path: "batch",
  role: "auditor",
  title: () => t("Batch lookup", "批量查询"),
  draw: () => [lookupForm(), h("h2", null, t("Earlier lookups", "以往的查询")), loading(earlier)],
};
