// Logging in, and changing one's password.
import { post, session } from "./api.js";
import { h } from "./dom.js";
import { field, form } from "./forms.js";
import { t, word } from "./language.js";
import { notice } from "./states.js";

function password(label, name, autocomplete) {
  return field(label, name, { type: "password", required: true, autocomplete });
}

export function loginForm(loggedIn, hasExpired) {
  async function submit(values) {
    try {
      await post("login", { session: true }, values);
    } catch (error) {
      if (error.status !== 403) throw error;
      return notice("bad", t("Wrong user or password.", "用户名或密码错误。"));
    }
    return loggedIn();
  }
  const fields = [
    field(word("user"), "user", { required: true, autofocus: true, autocomplete: "username" }),
    password(t("Password", "密码"), "password", "current-password"),
  ];
  return h(
    "section.card.narrow",
    null,
    h("h1", null, t("Log in", "登录")),
    hasExpired && notice("warn", t("Your session has ended. Log in to go on.", "会话已结束，请重新登录。")),
    form(fields, t("Log in", "登录"), submit),
  );
}

export const account = {
  path: "account",
  role: "teller",
  title: () => t("Change your password", "修改密码"),
  draw() {
    const fields = [
      password(t("Current password", "当前密码"), "current", "current-password"),
      password(t("New password", "新密码"), "password", "new-password"),
    ];
    async function submit(values) {
      await post("password", {}, values);
      dispatchEvent(new Event("session-ended"));
    }
    return h(
      "section.card.narrow",
      null,
      h("p", null, `${session.user} · ${word(session.role)}`),
      form(fields, t("Change it and log in again", "修改并重新登录"), submit),
    );
  },
};
