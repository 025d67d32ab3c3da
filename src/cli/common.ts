import process from "node:process";
import { InvalidArgumentError, Option } from "commander";
import { printable } from "../base/mod.ts";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function dataOption(): Option {
  return new Option("--data <dir>", "the data directory").makeOptionMandatory();
}

export function jsonOption(): Option {
  return new Option("--json", "print the result as JSON");
}

/** For an option that may be repeated. */
export function collect(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

/** Reads `90s`, `15m`, `12h` or `14d` as milliseconds. */
export function parseDuration(text: string): number {
  if (text === "0") return 0;
  const parts = /^(\d{1,5}(?:\.\d+)?)(ms|s|m|h|d)$/.exec(text);
  if (!parts) throw new InvalidArgumentError("Give a number and a unit, such as 90s, 15m, 12h or 14d.");
  return Math.round(Number(parts[1]) * UNIT_MS[parts[2]!]!);
}

export function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Give a whole number of 1 or more.");
  return Number(text);
}

/** Prints a command's result: `value` with `--json`, else the lines. */
export function report(options: { json?: boolean }, value: unknown, lines: () => string[]): void {
  const text = options.json ? JSON.stringify(value, null, 2) : lines().map(printable).join("\n");
  process.stdout.write(text + "\n");
}

export function warn(message: string): void {
  process.stderr.write(`Warning: ${printable(message)}\n`);
}
