import process from "node:process";
import cliProgress from "cli-progress";
import type { Progress } from "../builder/mod.ts";

const LINE_EVERY_MS = 5000;

/** Shows progress on standard error: a bar on a terminal, and elsewhere a line for each step and every few seconds. */
export function showProgress(): { update: Progress } & Disposable {
  const percent = (done: number, total: number): number => total > 0 ? Math.floor(100 * done / total) : 0;
  if (process.stderr.isTTY) {
    const bar = new cliProgress.SingleBar({
      format: "{bar} {percentage}% {step}",
      clearOnComplete: true,
      linewrap: true,
    });
    bar.start(100, 0, { step: "" });
    return {
      update: (step, done, total) => bar.update(percent(done, total), { step }),
      [Symbol.dispose]: () => bar.stop(),
    };
  }
  let last = { step: "", at: 0 };
  return {
    update(step, done, total): void {
      if (step === last.step && Date.now() - last.at < LINE_EVERY_MS) return;
      process.stderr.write(step === last.step ? `${step}: ${percent(done, total)}%\n` : `${step}\n`);
      last = { step, at: Date.now() };
    },
    [Symbol.dispose]: () => {},
  };
}
