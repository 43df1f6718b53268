// Who may log in, and as what.
import { address } from "../address.js";
import { list, post } from "../api.js";
import { h } from "../dom.js";
import { button, field, form } from "../forms.js";
import { t, word } from "../language.js";
import { badge } from "../links.js";
import { empty, loading } from "../states.js";
import {
  actionColumn, backLink, card, changing, column, onConflict, wholeTable,
} from "./oversight_parts.js";

function roleField(value) {
  const options = ["teller", "auditor", "administrator"].map((role) => [role, word(role)]);
  return field(t("Role", "角色"), "role", { value, options });
}

function passwordField() {
  const attributes = { type: "password", required: true, minlength: 10, autocomplete: "new-password" };
  return field(t("Password, 10 characters or more", "密码（至少 10 个字符）"), "password", attributes);
}

function state(user) {
  return user.state === "enabled" ? badge("good", t("Enabled", "已启用")) : badge("plain", t("Disabled", "已停用"));
}

function allUsers(changed) {
  const add = ({ name, role, password }) =>
    post("users/add", { name, role }, { password }).then(
      () => changed(t(`Added ${name}.`, `已添加用户 ${name}。`)),
      onConflict(t("That name is taken. Choose another.", "该用户名已存在，请换一个。")),
    );
  const columns = [
    { name: "name", label: word("user") },
    column("role", "Role", "角色", (user) => word(user.role)),
    { name: "state", cell: state },
    column("has_password", "Has a password", "已设密码"),
    actionColumn(({ name }) => h("a", { href: address("users", { name }) }, t("Change", "修改"))),
  ];
  const fields = [field(word("user"), "name", { required: true }), roleField(), passwordField()];
  return [
    card(t("Add a user", "添加用户"), form(fields, t("Add", "添加"), add)),
    wholeTable("users", {}, columns),
  ];
}

async function oneUser(name, changed) {
  const user = (await list("users")).rows.find((row) => row.name === name);
  if (!user) return empty(t("There is no such user. Choose one from the list.", "没有此用户，请从列表中选择。"));
  const change = (action, parameters, body) =>
    post(`users/${action}`, { name, ...parameters }, body).then(
      () => changed(t(`Changed ${name}.`, `已修改用户 ${name}。`)),
      onConflict(t("Make another administrator first.", "请先设置另一名管理员。")),
    );
  const disabling = button(
    t("Disable", "停用"),
    () => change("disable"),
    t(`Disable ${name}? Their logins and tokens end.`, `停用 ${name}？其登录和令牌将失效。`),
  );
  const enabling = button(
    user.state === "enabled" ? t("Lift a lockout", "解除锁定") : t("Enable", "启用"),
    () => change("set", { enable: true }),
  );
  return [
    h("div.subject", null, h("h2", null, name), state(user), enabling, user.state === "enabled" && disabling),
    h("div.card", null, form(roleField(user.role), t("Set the role", "设置角色"), (role) => change("set", role))),
    h("div.card", null, form(passwordField(), t("Set the password", "设置密码"), (body) => change("set", {}, body))),
  ];
}

export const users = {
  path: "users",
  role: "administrator",
  title: () => t("Users", "用户"),
  draw({ name }) {
    if (!name) return changing(allUsers);
    return [
      backLink("users", t("All users", "全部用户")),
      changing((changed) => loading(() => oneUser(name, changed))),
    ];
  },
};
