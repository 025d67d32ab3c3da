/** What a site keeps on the appliance, as the API gives it. */
export * from "./decisions.ts";
export * from "./events.ts";
export * from "./findings.ts";
export * from "./lists.ts";
export * from "./report.ts";
export * from "./service.ts";
export * from "./systems.ts";
export * from "./trend.ts";
export * from "./vex.ts";
