// How sightings spread over the store's regions.
import { list } from "../api.js";
import { h } from "../dom.js";
import { form } from "../forms.js";
import { number, t } from "../language.js";
import { empty } from "../states.js";
import { longTable } from "../tables.js";
import { chart } from "./chart.js";
import { column, hint } from "./oversight_parts.js";

async function count() {
  const { rows } = await list("regions");
  const values = rows.map((row) => row.sightings);
  const total = values.reduce((sum, value) => sum + value, 0);
  if (!total) return empty(t("Nothing is stored yet. Count again once devices report.", "尚无记录，请在设备上报后再统计。"));
  const fullest = ((Math.max(...values) * rows.length) / total).toFixed(2);
  const summary = t(
    `${number(total)} in all. The fullest region holds ${fullest} times the mean.`,
    `共 ${number(total)} 条。最大的分区为平均值的 ${fullest} 倍。`,
  );
  const columns = [
    column("region", "Region", "分区"),
    column("start_key", "First key", "起始键", (row) => h("span.serial", null, row.start_key)),
    column("sightings", "Sightings", "记录数"),
  ];
  const title = t("Sightings in each region", "各分区的记录数");
  const labels = rows.map((row) => row.region);
  return h("div.regions", null, chart({ type: "bar", title, summary, labels, values }), longTable(columns, rows));
}

export const regions = {
  path: "regions",
  role: "administrator",
  title: () => t("Regions", "存储分区"),
  draw: () => [
    hint(t(
      "An even spread shares the load among the store's servers. Counting reads every sighting, so it may take a while.",
      "分布均匀，各存储服务器的负载才均衡。统计需读取全部记录，可能较慢。",
    )),
    form([], t("Count the sightings", "开始统计"), count),
  ],
};
