/** Decisions, applied to findings. No I/O. */
export { DecisionIndex, isTriaging, lapseOf, reaches } from "./decisions.ts";
export { packageTest } from "./package_test.ts";
