// Forms and buttons that act. Each shows that it is busy, and why it failed.
import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { failure } from "./states.js";

/** `attributes` are the input's. With `options`, a list of [value, label], it is a choice. */
export function field(label, name, { options, value, ...attributes } = {}) {
  if (attributes.type === "checkbox") {
    const box = h("input", { name, value: "true", checked: Boolean(value), ...attributes });
    return h("label.check", null, box, label);
  }
  const choices = options?.map(([code, text]) =>
    h("option", { value: code, selected: code === value }, text),
  );
  const control = choices
    ? h("select", { name, ...attributes }, choices)
    : h("input", { name, value, autocomplete: "off", ...attributes });
  return h("label.field", null, h("span", null, label), control);
}

async function act(control, outcome, work) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  fill(outcome);
  try {
    fill(outcome, await work());
  } catch (error) {
    fill(outcome, failure(error));
  }
  control.removeAttribute("aria-busy");
}

/** `submit` gets the values by name. What it returns is shown below the form. */
export function form(fields, label, submit) {
  const outcome = h("div.outcome");
  const element = h(
    "form",
    {
      onsubmit(event) {
        event.preventDefault();
        act(element, outcome, () => submit(Object.fromEntries(new FormData(element))));
      },
    },
    h("div.fields", null, fields, h("button.primary", null, label)),
    outcome,
  );
  return element;
}

/** With a `question`, the user must confirm it first. */
export function button(label, work, question) {
  const outcome = h("div.outcome");
  const element = h(
    "button",
    { type: "button", onclick: () => (!question || confirm(question)) && act(element, outcome, work) },
    label,
  );
  return h("div.action", null, element, outcome);
}

/** How to read a list's file: `encoding` and `column`. */
export function listFileFields() {
  const names = ["GB18030", "UTF-16", "Big5", "Windows-1251", "Windows-1252"];
  const encodings = names.map((name) => [name, name]);
  return [
    field(t("File's encoding", "文件编码"), "encoding", { options: [["", "UTF-8"], ...encodings] }),
    field(t("Column of serials", "号码所在列"), "column", {
      size: 11,
      placeholder: t("Automatic", "自动识别"),
    }),
  ];
}
