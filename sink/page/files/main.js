// The frame around the views: who is logged in, the menu, and the view that the address names.
import { address, current } from "./address.js";
import { get, may, post, session } from "./api.js";
import { fill, h } from "./dom.js";
import { language, switchLanguage, t } from "./language.js";
import { account, loginForm } from "./login.js";
import { empty, failure } from "./states.js";
import { sections as oversight } from "./views/oversight.js";
import { sections as teller } from "./views/teller.js";

// A section is {label(), views}, and a view {path, role, title(), draw(parameters)}. A section with
// several views shows them as tabs, but for those marked `hidden`.
const SECTIONS = [...teller, ...oversight, { views: [account] }];

let hasExpired = false;

function link(view, text, isCurrent) {
  return h("a", { href: address(view.path), "aria-current": isCurrent && "page" }, text);
}

function shownViews(section) {
  return section.views.filter((view) => may(view.role) && !view.hidden);
}

function endSession(expired) {
  for (const key of Object.keys(session)) delete session[key];
  hasExpired = expired;
  draw();
}

function header(open) {
  const menu = SECTIONS.filter((section) => section.label && shownViews(section).length).map(
    (section) => link(shownViews(section)[0], section.label(), section === open),
  );
  const plainButton = (label, onclick) => h("button", { type: "button", onclick }, label);
  async function logOut() {
    await post("logout").then(
      () => endSession(false),
      (error) => document.querySelector("main").prepend(failure(error)),
    );
  }
  return h(
    "header",
    null,
    h("span.brand", null, "notetrail"),
    h("nav", { "aria-label": t("Sections", "栏目") }, menu),
    h(
      "div.user",
      null,
      session.user && link(account, session.user),
      plainButton(t("中文", "English"), () => {
        switchLanguage();
        draw();
      }),
      session.user && plainButton(t("Log out", "退出"), logOut),
    ),
  );
}

function content(section, view, parameters) {
  if (!session.user) return loginForm(start, hasExpired);
  if (!view || !may(view.role)) {
    return empty(t("Your role has no such page. Choose from the menu.", "您的角色没有此页面，请从菜单选择。"));
  }
  const tabs = shownViews(section).map((tab) => link(tab, tab.title(), tab === view));
  return [
    tabs.length > 1 && h("nav.tabs", { "aria-label": section.label() }, tabs),
    h("h1", null, view.title()),
    view.draw(parameters),
  ];
}

function draw() {
  const { view: named, parameters } = current();
  const path = named || "trace";
  const section = SECTIONS.find(({ views }) => views.some((view) => view.path === path));
  const view = section?.views.find((candidate) => candidate.path === path);
  const main = h("main", { tabindex: -1 }, content(section, view, parameters));
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  document.title = session.user && view ? `${view.title()} · notetrail` : "notetrail";
  fill(document.body, header(section), main);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function start() {
  try {
    Object.assign(session, await get("me"));
  } catch (error) {
    if (error.status !== 401) {
      fill(document.body, header(), h("main", null, failure(error, start)));
      return;
    }
  }
  draw();
}

addEventListener("hashchange", draw);
addEventListener("session-ended", () => endSession(true));
start();
