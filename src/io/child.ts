import { spawn } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";
import { messageOf } from "../base/mod.ts";

export interface ChildOptions {
  /** Called with each line of the child's standard output. */
  onLine(line: string): void;
  /** Kills the child. */
  signal?: AbortSignal;
}

export interface ChildFailure {
  /** Completes "The process ...", as in "ended with SIGKILL". */
  how: string;
  /** The last line of its standard error, or `""`. */
  lastError: string;
}

export interface Child {
  /** Undefined if it could not start. */
  readonly pid: number | undefined;
  /** Writes a line to its standard input, which stays open until it ends. */
  send(line: string): void;
  /** Resolves after its last line of output: to undefined if it exited with 0. Never rejects. */
  readonly ended: Promise<ChildFailure | undefined>;
}

const KEPT_ERROR_LENGTH = 2000;
const running = new Set<() => void>();

function killAll(): void {
  for (const kill of running) kill();
}

/** Starts a program, with no shell. It is killed when this process exits, so it must be safe to cut short. */
export function startChild(program: { command: string; args: string[] }, { onLine, signal }: ChildOptions): Child {
  signal?.throwIfAborted();
  const child = spawn(program.command, program.args);
  const kill = (): void => void child.kill("SIGKILL");
  if (running.add(kill).size === 1) process.on("exit", killAll);
  signal?.addEventListener("abort", kill);

  let errors = "";
  child.stderr.on("data", (text) => errors = (errors + text).slice(-KEPT_ERROR_LENGTH));
  // A write fails only if the child has ended, which `ended` reports.
  child.stdin.on("error", () => {});
  createInterface({ input: child.stdout }).on("line", onLine);
  const ended = new Promise<string | undefined>((resolve) => {
    child.on("error", (error) => resolve(`could not start (${messageOf(error)})`));
    child.on("exit", () => child.stdin.destroy());
    child.on("close", (status, killedBy) => resolve(status === 0 ? undefined : `ended with ${killedBy ?? status}`));
  }).then((how) => {
    signal?.removeEventListener("abort", kill);
    running.delete(kill);
    if (running.size === 0) process.off("exit", killAll);
    return how === undefined ? undefined : { how, lastError: errors.trim().split("\n").at(-1)! };
  });
  return { pid: child.pid, send: (line) => void child.stdin.write(`${line}\n`), ended };
}
