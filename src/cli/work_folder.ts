import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { messageOf, RedoubtError } from "../base/mod.ts";

const EXIT_STATUS = { SIGINT: 130, SIGTERM: 143 };

export interface WorkFolder extends Disposable {
  path: string;
  /** Leaves interrupts to the caller, who must then get as far as disposing of the folder. */
  releaseSignals(): void;
}

/** A hidden folder inside `parent` that goes when it is disposed of, or when the command is interrupted. */
export function workFolder(parent: string): WorkFolder {
  let path: string;
  try {
    mkdirSync(parent, { recursive: true });
    path = mkdtempSync(join(parent, ".redoubt-work-"));
  } catch (cause) {
    throw new RedoubtError("not_writable", `Cannot write in "${parent}": ${messageOf(cause)}`, { cause });
  }
  // A build's workers may still be adding files.
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  const handlers = Object.entries(EXIT_STATUS).map(([signal, status]) => {
    const handler = (): void => {
      remove();
      process.exit(status);
    };
    process.on(signal, handler);
    return { signal, handler };
  });
  const releaseSignals = (): void => handlers.forEach(({ signal, handler }) => process.off(signal, handler));
  return {
    path,
    releaseSignals,
    [Symbol.dispose](): void {
      releaseSignals();
      remove();
    },
  };
}
