import process from "node:process";
import { collectGarbage } from "../platform/mod.ts";

const STEP_KIB = 64 << 10;
let limitKib = 256 << 10;

/**
 * On a large machine the runtime lets garbage reach several times the live heap, and it does not see what libSQL holds.
 * This collects if the process has reached a new peak, so that the room is used again before more is taken.
 */
export function collectAtNewPeak(): void {
  if (process.resourceUsage().maxRSS < limitKib) return;
  collectGarbage();
  limitKib = process.resourceUsage().maxRSS + STEP_KIB;
}
