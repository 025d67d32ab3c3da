import type { Writable } from "node:stream";
import type { Log, LogLevel } from "../base/mod.ts";

const FLUSH_MS = 100;
const FLUSH_LENGTH = 64 * 1024;
/** If nobody reads the log, lines are dropped and counted. Memory must not fill with them. */
const MAX_UNREAD_BYTES = 8 * 2 ** 20;

/** One answered request. Nothing in it is a client's text, so it can hold no key and needs no escaping. */
export interface RequestEntry {
  id: string;
  method: string;
  route: string;
  status: number;
  ms: number;
  keyId?: string;
  code?: string;
  address?: string;
}

/** A server's log: lines of JSON, written in batches. */
export class ServerLog {
  readonly #wanted: Record<LogLevel, boolean>;
  #pending = "";
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dropped = 0;
  #last: (Omit<RequestEntry, "id" | "ms"> & { now: number } & Record<"head" | "middle" | "end", string>) | undefined;

  constructor(least: LogLevel, private readonly output: Writable) {
    this.#wanted = { info: least === "info", warn: least !== "error", error: true };
  }

  /** Anything but a request. These are rare, and are written at once. */
  readonly event: Log = (level, message, fields) => {
    if (!this.#wanted[level]) return;
    this.#pending += this.#line(level, message, fields);
    this.flush();
  };

  request({ id, method, route, status, ms, keyId, code, address }: RequestEntry, now: number): void {
    const level = status < 400 ? "info" : status < 500 ? "warn" : "error";
    if (!this.#wanted[level]) return;
    // Most lines differ from the one before only in their id and duration, and joining fewer pieces is faster.
    let last = this.#last;
    const isAlike = last?.now === now && last.route === route && last.status === status && last.keyId === keyId &&
      last.method === method && last.code === code && last.address === address;
    if (!last || !isAlike) {
      const [head, middle, end] = [
        ['{"time":"', new Date(now).toISOString(), '","level":"', level, '","message":"request","request_id":"'],
        ['","method":"', method, '","route":"', route, '","status":', status, ',"ms":'],
        [member("key_id", keyId), member("code", code), member("address", address), "}\n"],
      ].map((pieces) => pieces.join("")) as [string, string, string];
      last = this.#last = { now, route, status, keyId, method, code, address, head, middle, end };
    }
    this.#pending += last.head + id + last.middle + Math.round(ms * 100) / 100 + last.end;
    if (this.#pending.length >= FLUSH_LENGTH) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    let text = this.#pending;
    this.#pending = "";
    if (this.output.writableLength > MAX_UNREAD_BYTES) {
      this.#dropped += text.split("\n").length - 1;
      return;
    }
    if (this.#dropped > 0) text = this.#line("error", "Log lines were dropped", { lines: this.#dropped }) + text;
    this.#dropped = 0;
    if (text !== "") this.output.write(text);
  }

  #line(level: LogLevel, message: string, fields?: Record<string, unknown>): string {
    return JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }) + "\n";
  }
}

function member(name: string, value: string | undefined): string {
  return value === undefined ? "" : `,"${name}":"${value}"`;
}
