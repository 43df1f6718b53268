// How the parts of one sighting are shown, wherever it appears.
import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { glossary, number, t, word } from "../language.js";
import { badge } from "../links.js";

const oneRemark = glossary({
  "not a valid serial for its currency": [
    "Not a valid serial for its currency",
    "不符合该币种的号码规则",
  ],
  "fails the euro checksum": ["Fails the euro checksum", "未通过欧元号码校验"],
  "likely misread": ["Likely misread", "疑似误识"],
  "other letter case": ["Other letter case", "大小写不同"],
  "a different note": ["A different note", "不是同一张钞票"],
  "no valid date: this is the time received": [
    "No valid date: this is the time received",
    "设备日期无效，此为接收时间",
  ],
  "its card or amount is not on record": [
    "Its card or amount is not on record",
    "未记录卡号或金额",
  ],
  "no serials": ["No serials", "无冠字号码"],
  "fewer notes than booked": ["Fewer notes than booked", "钞票少于记账金额"],
});

/** The API joins several remarks with semicolons. */
export function remarks(text) {
  return text ? text.split("; ").map(oneRemark) : [];
}

export function money(currency, value) {
  return [currency, number(value)].filter(Boolean).join(" ");
}

/** Such as "CNY 100 · 2015". */
export function denomination({ currency, value, edition }) {
  return [money(currency, value), edition].filter(Boolean).join(" · ");
}

/** The verdict, unless it is "genuine", the outcome and the remark. */
export function flags(row) {
  const isFake = row.verdict === "suspect" || row.verdict === "counterfeit";
  return h(
    "span.flags",
    null,
    row.verdict && row.verdict !== "genuine" && badge(isFake ? "bad" : "plain", word(row.verdict)),
    row.outcome && badge("warn", word(row.outcome)),
    remarks(row.remark).map((text) => badge("plain", text)),
  );
}

/** A serial with its unread characters marked, and those that differ from `wanted`, if given. */
export function markedSerial(serial, wanted = serial) {
  const fits = (i, shift) =>
    ["?", serial[i].toUpperCase()].includes(wanted[i + shift]?.toUpperCase());
  // Past a character that is extra or missing, the two line up by their ends.
  let aligned = 0;
  while (aligned < serial.length && (serial[aligned] === "?" || fits(aligned, 0))) aligned++;
  const extra = wanted.length - serial.length;
  const isMarked = (i) =>
    serial[i] === "?" || (i >= aligned && !fits(i, extra)) || (i === aligned && extra !== 0);
  return h(
    "span.serial",
    null,
    [...serial].map((character, i) => (isMarked(i) ? h("mark", null, character) : character)),
  );
}

export function picture(source, serial) {
  return h("img.strip", { src: source, alt: t(`Image of ${serial}`, `${serial} 的图像`) });
}

async function fetchPicture({ serial, time, device }, nth) {
  try {
    const { response } = await request("image", { serial, time, device, nth });
    const image = picture(URL.createObjectURL(await response.blob()), serial);
    image.addEventListener("load", () => URL.revokeObjectURL(image.src));
    return image;
  } catch (error) {
    if (error.status === 404) return h("span.muted", null, t("No image", "无图像"));
    return h("span.muted", { title: error.message }, t("The image did not load", "图像加载失败"));
  }
}

/**
 * Makes the function that gives a place for the image of any of these rows. Every request is
 * audited, so an image is asked for only once its place is on the screen.
 */
export function lazyPictures(rows) {
  const counts = new Map();
  const ordinals = new Map();
  for (const row of rows.filter(({ image }) => image !== false)) {
    const key = JSON.stringify([row.serial, row.time, row.device]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    ordinals.set(row, counts.get(key));
  }
  return (row) => {
    if (!ordinals.has(row)) return null;
    const place = h("div.picture");
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      fill(place, await fetchPicture(row, ordinals.get(row)));
    });
    observer.observe(place);
    return place;
  };
}
