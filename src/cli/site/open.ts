/** The site of a data directory, for a server and for a command. */
import { userInfo } from "node:os";
import process from "node:process";
import { type Command, Option } from "commander";
import type { RunningAppliance } from "../../appliance/mod.ts";
import { codeOf, type Log, RedoubtError } from "../../base/mod.ts";
import { readCertificates, webUrl } from "../../io/mod.ts";
import type { Warning } from "../../model/mod.ts";
import { type Installed, openInstalled, requireDataDir } from "../../store/mod.ts";
import { type Actor, DEFAULT_STALE_AFTER_MS, keepUp, Site, type SiteOptions } from "../../systems/mod.ts";
import { parseDuration, warn } from "../common.ts";

export interface SiteFlags {
  staleAfter?: number;
  notify?: string;
  notifyCa?: string;
}

export function staleAfterOption(): Option {
  return new Option("--stale-after <duration>", "how long a kept system may go without reporting")
    .argParser(parseDuration).default(DEFAULT_STALE_AFTER_MS, "30d");
}

export function addSiteOptions(serve: Command): void {
  serve.addOption(staleAfterOption())
    .option("--notify <url>", "post each event about the kept systems to this URL, as JSON")
    .option("--notify-ca <file>", "also trust the certificates in this PEM file for --notify")
    .hook("preAction", () => void receiverOf(serve.opts<SiteFlags>()));
}

function receiverOf({ notify, notifyCa }: SiteFlags): { url: URL; ca?: string[] } | undefined {
  if (notify === undefined) return undefined;
  const url = webUrl(notify);
  // The value is not repeated, since it may hold a password.
  if (!url) throw new RedoubtError("usage", "--notify is not a URL. Give one such as https://HOST/PATH.");
  return { url, ca: notifyCa ? readCertificates(notifyCa) : undefined };
}

/** It is judged in the background from now on. */
export function serveSite(
  appliance: RunningAppliance,
  flags: SiteFlags & { data: string },
  log: Log,
): { site: Site } & AsyncDisposable {
  const site = new Site(flags.data, {
    staleAfterMs: flags.staleAfter,
    onWarning: (message) => log("error", message),
    snapshot() {
      const served = appliance.current();
      return Promise.resolve(served && { ...served, [Symbol.dispose]: served.hold() });
    },
  });
  const setWarning = appliance.setWarning.bind(appliance);
  const stop = keepUp(site, { log, notify: receiverOf(flags), setWarning });
  return { site, [Symbol.asyncDispose]: () => stop().then(() => site.close()) };
}

/** It has been judged with the live snapshot by the time this returns, beside a running server or not. */
export async function openSite(
  data: string,
  { staleAfter, now }: SiteFlags & Pick<SiteOptions, "now"> = {},
): Promise<{ site: Site; warnings(): Promise<Warning[]> } & AsyncDisposable> {
  await requireDataDir(data);
  let installed: Promise<Installed | undefined> | undefined;
  const live = (): Promise<Installed | undefined> =>
    installed ??= openInstalled(data).catch((error) => {
      if (codeOf(error) !== "no_snapshot") throw error;
      return undefined;
    });
  const site = new Site(data, {
    staleAfterMs: staleAfter,
    now,
    onWarning: warn,
    snapshot: () => live().then((snapshot) => snapshot && { ...snapshot, [Symbol.dispose]() {} }),
  });
  const close = async (): Promise<void> => {
    await site.close();
    (await installed?.catch(() => undefined))?.[Symbol.dispose]();
  };
  await site.catchUp().catch((error) => close().then(() => Promise.reject(error)));
  return { site, warnings: async () => (await live())?.warnings ?? [], [Symbol.asyncDispose]: close };
}

/** Who runs this command. A bare container may have no name for its user. */
export function commandUser(): Actor {
  try {
    return { name: `user ${process.env.SUDO_USER ?? userInfo().username}` };
  } catch {
    return { name: `user ${process.getuid?.()}` };
  }
}
