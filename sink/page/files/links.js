// Links from a value to the view that says more about it.
import { address } from "./address.js";
import { h } from "./dom.js";

export function serialLink(serial) {
  return serial && h("a.serial", { href: address("trace", { serial }) }, serial);
}

export function transactionLink(transaction) {
  return transaction && h("a", { href: address("journal", { transaction }) }, transaction);
}

export function containerLink(container) {
  return container && h("a", { href: address("journal", { container }) }, container);
}

/** With a time, it leads to the device's journal of that day. */
export function deviceLink(device, time) {
  const day = time?.slice(0, 10);
  return device && h("a", { href: address("journal", { device, from: day, to: day }) }, device);
}

/** `tone` is "good", "warn", "bad" or "plain". */
export function badge(tone, text) {
  return h(`span.badge.${tone}`, null, text);
}
