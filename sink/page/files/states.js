// What a part of the page shows while it loads, when it is empty and when it fails.
import { fill, h } from "./dom.js";
import { t } from "./language.js";

function advice(status) {
  if (status === 400 || status === 413) return t("Check what you entered.", "请检查输入内容。");
  if (status === 403) return t("This is not allowed.", "不允许此操作。");
  if (status === 404) return t("It does not exist. Check the address.", "未找到，请检查地址。");
  if (status === 409) return t("It has changed. Reload the page.", "内容已变更，请刷新页面。");
  if (status === 429) return t("Too many attempts. Wait a minute.", "尝试次数过多，请稍候再试。");
  return t(
    "There is no answer, which does not mean “not found”. Try again, or tell your administrator.",
    "未能得到结果，这并不表示“未找到”。请重试，或联系管理员。",
  );
}

export function failure(error, retry) {
  if (error.status === undefined) reportError(error);
  return h(
    "div.notice.bad",
    { role: "alert" },
    h("strong", null, advice(error.status)),
    h("p", { lang: "en" }, error.message),
    retry && h("button", { type: "button", onclick: retry }, t("Try again", "重试")),
  );
}

/** `text` says what to do next. */
export function empty(text) {
  return h("p.empty", null, text);
}

/** `tone` is "good", "warn", "bad" or "plain". */
export function notice(tone, ...children) {
  return h(`div.notice.${tone}`, { role: "status" }, children);
}

/** An element that shows what `load` resolves to. `load` gets a function that loads it again. */
export function loading(load) {
  const place = h("div");
  async function start() {
    place.setAttribute("aria-busy", "true");
    fill(place, h("p.loading", { role: "status" }, t("Loading…", "正在加载…")));
    const content = await load(start).catch((error) =>
      failure(error, error.status >= 400 && error.status < 429 ? null : start),
    );
    fill(place, content).removeAttribute("aria-busy");
  }
  start();
  return place;
}
