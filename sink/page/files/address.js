// Each view has its own address: #/view?name=value.

/** A query string without the empty values. */
export function query(parameters = {}) {
  const given = Object.entries(parameters).filter(
    ([, value]) => value !== "" && value !== false && value != null,
  );
  return given.length ? `?${new URLSearchParams(given).toString().replaceAll("+", "%20")}` : "";
}

export function address(view, parameters) {
  return `#/${view}${query(parameters)}`;
}

export function current() {
  const [view, search] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  return { view, parameters: Object.fromEntries(new URLSearchParams(search)) };
}

/** Draws the current view again. */
export function refresh() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function go(view, parameters) {
  if (location.hash === address(view, parameters)) refresh();
  else location.hash = address(view, parameters);
}
