/** Asset lists, as people and their tools save them. */
export { readCsv } from "./csv.ts";
export { wantedHeader } from "./header.ts";
export { readXlsx } from "./xlsx.ts";
