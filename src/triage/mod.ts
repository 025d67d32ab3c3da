/** Decisions and VEX documents, applied to findings. No I/O. */
export { DecisionIndex, isTriaging, lapseOf, reaches } from "./decisions.ts";
export { packageTest } from "./package_test.ts";
export { triageScan } from "./scan.ts";
export { Holdings, type Installed } from "./vex/holdings.ts";
export { importVex } from "./vex/import.ts";
export { productLabels } from "./vex/product.ts";
export { MAX_VEX_BYTES, readVex } from "./vex/read.ts";
export type { VexDocument } from "./vex/statement.ts";
export { writeVex } from "./vex/write.ts";
