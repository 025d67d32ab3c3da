/** Runs the real program as a child process: the Deno bundle, or with REDOUBT_TEST_TARGET=executable the built one. */
import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";
import { DENO, DENO_ENV } from "../../scripts/lib/deno.ts";
import { DENO_RUN } from "../../src/platform/self.ts";

export interface RunOptions {
  input?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  cwd?: string;
}

export interface Finished {
  /** Null when a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  url: string;
  pid: number;
  /** All that it has written so far, stdout and stderr together. */
  output(): string;
  /** Sends the signal, SIGTERM by default, and waits for the end. */
  stop(signal?: NodeJS.Signals): Promise<Finished>;
}

export const EXECUTABLE = fileURLToPath(new URL("../../dist/redoubt", import.meta.url));

const LISTENING = /listening on (https?:\/\/[^\s"]+)[\s"]/i;
const START_TIMEOUT_MS = 55_000;

const children = new Set<ChildProcess>();
const killChildren = () => children.forEach((child) => child.kill("SIGKILL"));
afterAll(killChildren);
process.once("exit", killChildren);

/** A new empty folder, removed when the test run ends. */
export function tempDir(): string {
  return mkdtempSync(join(process.env.REDOUBT_TEST_TEMP_DIR!, "t"));
}

/** Spawns any command, which is killed at the latest when the test file ends. */
export function launch([command, ...args]: string[], { input, env, cwd }: RunOptions = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("REDOUBT_"));
  const child = spawn(command!, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...DENO_ENV, NO_COLOR: "1", ...env },
  });
  children.add(child);
  const text = { stdout: "", stderr: "", both: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (chunk) => {
      text[stream] += chunk;
      text.both += chunk;
    });
  }
  // A program may rightly exit without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const finished = new Promise<Finished>((resolve, reject) => {
    child.on("error", reject).on("close", (status) => {
      children.delete(child);
      resolve({ status, stdout: text.stdout, stderr: text.stderr });
    });
  });
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return finished;
  };
  return { child, finished, stop, output: () => text.both };
}

/** Spawns any command and waits until it says where it is listening. */
export function launchServer(commandLine: string[], options?: RunOptions): Promise<Running> {
  const { child, finished, stop, output } = launch(commandLine, options);
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => stop("SIGKILL"), START_TIMEOUT_MS);
    const look = () => {
      const url = LISTENING.exec(output())?.[1];
      if (!url) return;
      clearTimeout(timer);
      for (const stream of [child.stdout, child.stderr]) stream.off("data", look);
      resolve({ url, pid: child.pid!, output, stop });
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
    finished
      .then(({ status }) => reject(new Error(`Ended with status ${status} before listening:\n${output()}`)), reject)
      .finally(() => clearTimeout(timer));
  });
}

function denoCommand(): string[] {
  const { REDOUBT_TEST_BUNDLE_DIR, REDOUBT_TEST_BUNDLE_ERROR } = process.env;
  if (REDOUBT_TEST_BUNDLE_ERROR) throw new Error(`The program does not bundle: ${REDOUBT_TEST_BUNDLE_ERROR}`);
  return [DENO, ...DENO_RUN, join(REDOUBT_TEST_BUNDLE_DIR!, "redoubt.js")];
}

function executableCommand(): string[] {
  if (!existsSync(EXECUTABLE)) throw new Error(`There is no ${EXECUTABLE}: run "npm run build" first.`);
  return [EXECUTABLE];
}

/** One form of the program, whatever REDOUBT_TEST_TARGET says. */
export function program(target: "deno" | "executable") {
  const commandLine = (args: string[]) => [...(target === "deno" ? denoCommand() : executableCommand()), ...args];
  return {
    commandLine,
    /** Runs a command to its end. A non-zero status is a result, not an error. */
    run: (args: string[], options?: RunOptions) => launch(commandLine(args), options).finished,
    /** Starts a command that serves, and resolves once it prints `listening on <url>`. */
    start: (args: string[], options?: RunOptions) => launchServer(commandLine(args), options),
  };
}

export const { commandLine, run, start } = program(
  process.env.REDOUBT_TEST_TARGET === "executable" ? "executable" : "deno",
);
