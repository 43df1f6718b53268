// Charts of one series. The view that shows one also gives its figures in a table.
import { h } from "../dom.js";
import { language } from "../language.js";

// Chart.js holds on to a chart until it is destroyed, so each lives only while it is on the page.
customElements.define(
  "chart-area",
  class extends HTMLElement {
    connectedCallback() {
      this.chart = new Chart(this.firstChild, this.settings);
    }

    disconnectedCallback() {
      this.chart.destroy();
    }
  },
);

/** `type` is "bar" or "line", `summary` says it in words, and `format` is for Intl.NumberFormat. */
export function chart({ type, title, summary, labels, values, format }) {
  const colour = getComputedStyle(document.documentElement).getPropertyValue("--brand");
  const canvas = h("canvas", { role: "img", "aria-label": `${title}: ${summary}` });
  const area = h("chart-area", null, canvas);
  const series = { label: title, data: values, backgroundColor: colour, borderColor: colour };
  area.settings = {
    type,
    data: { labels, datasets: [{ ...series, maxBarThickness: 48, pointRadius: 2 }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: language,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: false } },
      scales: {
        x: { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
        y: {
          beginAtZero: true,
          // Or a rate of zero would be drawn on a scale up to 100%.
          suggestedMax: 0.001,
          ticks: { format, precision: format ? undefined : 0, maxTicksLimit: 6 },
        },
      },
    },
  };
  const caption = h("figcaption", null, h("strong", null, title), h("div.muted", null, summary));
  return h("figure.card.chart", null, caption, area);
}
