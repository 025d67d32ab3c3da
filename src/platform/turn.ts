import { setImmediate, setTimeout } from "node:timers/promises";
import { runtimeName } from "./self.ts";

/** Pauses long work so that waiting requests are answered. Deno's server gets no turn between two immediates. */
export const nextTurn: () => Promise<void> = runtimeName() === "deno" ? () => setTimeout(0) : () => setImmediate();
