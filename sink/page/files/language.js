// English and Simplified Chinese. Each text stands beside its translation, so neither is forgotten.

export let language =
  localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
}

export function t(english, chinese) {
  return language === "zh" ? chinese : english;
}

/** Makes a function that translates the API's codes by a table of [English, Chinese]. */
export function glossary(table) {
  return (code) => (Object.hasOwn(table, code) ? t(...table[code]) : (code ?? ""));
}

/** Field names and values that many views share. */
export const word = glossary({
  serial: ["Serial", "冠字号码"],
  time: ["Time", "时间"],
  device: ["Device", "设备"],
  branch: ["Branch", "网点"],
  event: ["Event", "业务"],
  currency: ["Currency", "币种"],
  value: ["Value", "面额"],
  edition: ["Edition", "版别"],
  verdict: ["Verdict", "鉴别结果"],
  transaction: ["Transaction", "交易流水号"],
  operator: ["Operator", "柜员"],
  container: ["Container", "钞箱或钞袋"],
  account: ["Account", "账号"],
  amount: ["Amount", "金额"],
  notes: ["Notes", "张数"],
  status: ["Status", "状态"],
  state: ["State", "状态"],
  received: ["Received", "接收时间"],
  reason: ["Reason", "原因"],
  name: ["Name", "名称"],
  user: ["User", "用户"],
  agent: ["Agent", "采集程序"],
  from: ["From", "开始"],
  to: ["To", "结束"],
  deposit: ["Deposit", "存款"],
  withdrawal: ["Withdrawal", "取款"],
  count: ["Count", "清点"],
  sort: ["Sort", "清分"],
  load: ["Load", "加钞"],
  unload: ["Unload", "清机"],
  "transfer-in": ["Transfer in", "调入"],
  "transfer-out": ["Transfer out", "调出"],
  genuine: ["Genuine", "真币"],
  suspect: ["Suspect", "可疑"],
  counterfeit: ["Counterfeit", "假币"],
  unfit: ["Unfit", "不宜流通"],
  unrecognised: ["Unrecognised", "无法识别"],
  rejected: ["Rejected", "拒钞"],
  retracted: ["Retracted", "回收"],
  exact: ["Exact", "完全一致"],
  possible: ["Possible", "可能一致"],
  near: ["Near", "相近"],
  teller: ["Teller", "柜员"],
  auditor: ["Auditor", "审计员"],
  administrator: ["Administrator", "管理员"],
  "no agent vouches for it": ["No agent vouches for it", "没有采集程序为其担保"],
  "blocks lost": ["Blocks lost", "数据块丢失"],
  "spool replaced": ["Spool replaced", "本地缓存被更换"],
  "file refused": ["File refused", "文件被拒收"],
  "not reported yet": ["Not reported yet", "尚未上报"],
  "before its first report": ["Before its first report", "首次上报之前"],
});

export function number(value) {
  return value == null ? "" : value.toLocaleString(language);
}

/** An RFC 3339 time as its own clock showed it. */
export function clockTime(text) {
  return text ? text.slice(0, 19).replace("T", " ") : "";
}
