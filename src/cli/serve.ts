import process from "node:process";
import { type Command, InvalidArgumentError, Option } from "commander";
import { Keyring } from "../access/mod.ts";
import { startAppliance } from "../appliance/mod.ts";
import { type LogLevel, RedoubtError } from "../base/mod.ts";
import { listen } from "../platform/mod.ts";
import { prepareDataDir } from "../store/mod.ts";
import { Certificate } from "./certificate.ts";
import { collect, dataOption, parseDuration } from "./common.ts";
import { openLog } from "./output.ts";
import { addSiteOptions, serveSite, type SiteFlags } from "./site/open.ts";
import { addSyncOptions, startSyncFromFlags, type SyncFlags } from "./sync.ts";

const DEFAULT_BODY_TIMEOUT_MS = 20_000;
const DRAIN_MS = 20_000;

export interface Address {
  hostname: string;
  port: number;
}

export interface ServeFlags extends SyncFlags, SiteFlags {
  listen: Address;
  watch?: string[];
  watchInterval?: number;
  tlsCert?: string;
  tlsKey?: string;
  sandbox?: boolean;
  logLevel?: LogLevel;
  bodyTimeout?: number;
}

export function listenOption(description = "the address to serve on; port 0 picks a free one"): Option {
  return new Option("--listen <host:port>", description)
    .argParser(parseAddress).default({ hostname: "127.0.0.1", port: 8080 }, "127.0.0.1:8080");
}

function parseAddress(text: string): Address {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InvalidArgumentError("Give a host and a port, such as 127.0.0.1:8080, 0.0.0.0:8443 or [::]:8443.");
  }
  return { hostname: ipv6 ?? name!, port: Number(port) };
}

export function urlOf({ hostname, port }: Address, isTls: boolean): string {
  return `${isTls ? "https" : "http"}://${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
}

/** A duration that a timer can wait for. */
export function parseInterval(text: string): number {
  const ms = parseDuration(text);
  if (ms < 1 || ms > parseDuration("24h")) throw new InvalidArgumentError("Give a duration from 1ms to 24h.");
  return ms;
}

export function addServe(parent: Command): void {
  const command = parent.command("serve").description("serve the API from a data directory")
    .addOption(dataOption())
    .addOption(listenOption())
    .option("--watch <dir>", "import snapshots that appear in this folder; may be repeated", collect)
    .option("--watch-interval <duration>", "how often watched folders are looked at", parseInterval)
    .option("--tls-cert <file>", "serve HTTPS with this PEM certificate chain; read again when it changes")
    .option("--tls-key <file>", "its PEM private key")
    .option("--no-sandbox", "refuse the published sandbox key")
    .option("--body-timeout <duration>", "how long a request's body may take to arrive (default: 20s)", parseInterval)
    .addOption(
      new Option("--log-level <level>", "info logs every request; warn only refusals and errors")
        .choices(["info", "warn", "error"]).default("info"),
    );
  addSyncOptions(command);
  addSiteOptions(command);
  command.action((flags: ServeFlags) => serve(flags));
}

/** Serves until SIGTERM or SIGINT, then finishes the requests in flight, saves usage and returns. */
export async function serve(flags: ServeFlags, onListening?: (url: string) => void | Promise<void>): Promise<void> {
  // Loaded only now, so that every other command starts without Oak and prom-client.
  const { createHandler, ServerLog } = await import("../api/mod.ts");
  const log = new ServerLog(flags.logLevel ?? "info", openLog());
  using _flushed = { [Symbol.dispose]: () => log.flush() };
  using certificate = await openCertificate(flags);
  using signals = catchSignals(() => certificate?.renew());
  await prepareDataDir(flags.data);

  const { data, watch = [], watchInterval: watchIntervalMs } = flags;
  const appliance = await startAppliance(data, { watch, watchIntervalMs, log: log.event });
  await using _appliance = deferred(() => appliance.close());
  const keyring = await Keyring.open(data, { sandbox: flags.sandbox ?? true, log: log.event });
  await using _keyring = deferred(() => keyring.close());
  await using _sync = deferred(startSyncFromFlags(appliance, flags, log.event));
  await using kept = serveSite(appliance, flags, log.event);

  const handler = createHandler({
    site: kept.site,
    appliance,
    keyring,
    log,
    bodyTimeoutMs: flags.bodyTimeout ?? DEFAULT_BODY_TIMEOUT_MS,
    certificateExpiry: certificate && (() => certificate.expiresAt),
  });
  const listener = await listen({ ...flags.listen, tls: certificate?.files }, handler);
  await using _listener = deferred(() => listener.close(DRAIN_MS));
  certificate?.follow(listener, log.event, (problem) => appliance.setWarning("tls", problem));

  const url = urlOf({ ...flags.listen, port: listener.port }, certificate !== undefined);
  process.stdout.write(`Redoubt is listening on ${url}\n`);
  await onListening?.(url);
  log.event("info", "Stopping", { signal: await signals.stop });
}

function deferred(finish: () => Promise<void>): AsyncDisposable {
  return { [Symbol.asyncDispose]: finish };
}

async function openCertificate({ tlsCert, tlsKey }: ServeFlags): Promise<Certificate | undefined> {
  if (tlsCert !== undefined && tlsKey !== undefined) return await Certificate.open({ cert: tlsCert, key: tlsKey });
  if (tlsCert === tlsKey) return undefined;
  throw new RedoubtError("invalid_arguments", "Cannot serve over TLS: give both --tls-cert and --tls-key.");
}

/** Repeated stop signals are caught too: `npm` passes on the Ctrl-C that its child has already had. */
function catchSignals(onHangUp: () => void): Disposable & { stop: Promise<string> } {
  const handlers = new Map<NodeJS.Signals, () => void>([["SIGHUP", onHangUp]]);
  const stop = new Promise<string>((resolve) => {
    for (const name of ["SIGTERM", "SIGINT"] as const) handlers.set(name, () => resolve(name));
  });
  for (const [name, handler] of handlers) process.on(name, handler);
  return { stop, [Symbol.dispose]: () => handlers.forEach((handler, name) => process.off(name, handler)) };
}
