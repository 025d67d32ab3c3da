import { expect, test } from "vitest";
import { trendChart } from "../../src/model/mod.ts";

const point = (day, open) => ({ day, open, critical: 0, high: 0, cisa_kev: 0 });
const TREND = [point("2026-03-01", 10), point("2026-03-03", 5)];

test("a count holds until the next day on which it changed, and the last one until today", () => {
  const chart = trendChart(TREND, "2026-03-05");
  expect(chart).toMatchObject({ highest: 10, lastDay: "2026-03-05" });
  expect(chart.path("open")).toBe("M0 2.00H0.00V2.00H48.50V50.50H100");
});

test("a clock that is behind cuts off no point", () => {
  expect(trendChart(TREND, "2026-02-01").path("open")).toBe("M0 2.00H0.00V2.00H97.00V50.50H100");
});

test("one day makes no chart", () => {
  expect(trendChart(TREND.slice(1), "2026-03-05")).toBeUndefined();
});
