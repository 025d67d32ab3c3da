import process from "node:process";
import type { Command } from "commander";
import { quote, RedoubtError, table } from "../base/mod.ts";
import { asUtf8, lineBatches, MAX_LINE_LENGTH } from "../io/mod.ts";
import { addressesIn, type IpRecord, typedAddress } from "../model/mod.ts";
import { jsonOption, report } from "./common.ts";
import { addDataOrServer, dataOrServer, type DataOrServerOptions } from "./data_or_server.ts";
import { openLookups } from "./lookups.ts";

const MAX_ADDRESSES = 1_000_000;

/** `seen` is the number of lines and arguments that hold the address. */
type Listed = IpRecord & { seen: number };

export function addIp(parent: Command): void {
  addDataOrServer(parent.command("ip"))
    .description("look up addresses in the threat lists")
    .argument("<address...>", "addresses, which may be defanged or have a port; - reads a log on standard input")
    .addOption(jsonOption())
    .action(async (args: string[], flags: DataOrServerOptions & { json?: boolean }, command: Command) => {
      const source = dataOrServer(flags, command);
      const typed = new Set(args.filter((arg) => arg !== "-").map(requireAddress));
      using lookups = await openLookups(source);
      const counts = new Map([...typed].map((address) => [address, 1]));
      if (args.includes("-")) await countAddresses(linesOf(process.stdin), counts);
      const listed: Listed[] = [], unlisted: string[] = [];
      for (const [address, seen] of counts) {
        const record = await lookups.address(address);
        // Lists of unroutable ranges hold every private address, which is no evidence of a threat.
        if (record && !(record.withheld && record.confidence === 0)) listed.push({ ...record, seen });
        else unlisted.push(address);
      }
      listed.sort((a, b) => b.confidence - a.confidence || b.seen - a.seen);
      report(flags, { checked: counts.size, listed, unlisted }, () => [
        ...listed.length > 0 ? [...listAddresses(listed), ""] : [],
        ...unlisted.filter((address) => typed.has(address)).map((address) => `${address} is not listed as a threat.`),
        `${listed.length} of ${counts.size} ${counts.size === 1 ? "address" : "addresses"} listed.`,
      ]);
    });
}

function requireAddress(text: string): string {
  const address = typedAddress(text);
  if (address) return address;
  throw new RedoubtError("usage", `${quote(text)} is not one IP address. To read a file, run "redoubt ip - < FILE".`);
}

async function countAddresses(batches: AsyncIterable<string[]>, counts: Map<string, number>): Promise<void> {
  let found = 0;
  for await (const lines of batches) {
    for (const address of lines.flatMap((line) => [...addressesIn(line)])) {
      counts.set(address, (counts.get(address) ?? 0) + 1);
      found++;
    }
    if (counts.size > MAX_ADDRESSES) {
      throw new RedoubtError("too_large", `The log holds over ${MAX_ADDRESSES} different addresses. Split it.`);
    }
  }
  if (found > 0) return;
  throw new RedoubtError("no_addresses", "Standard input holds no IP address. If the log is compressed, unpack it.");
}

/** The first chunk is read ahead, because it may start with a byte-order mark. */
async function* linesOf(stream: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  const chunks = stream[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  async function* all(): AsyncGenerator<Uint8Array> {
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  const tooLong = (): Error =>
    new RedoubtError("too_large", `The log has a line of over ${MAX_LINE_LENGTH >> 20} MiB. Split the line.`);
  yield* lineBatches(asUtf8(all(), first.value), tooLong);
}

function listAddresses(listed: Listed[]): string[] {
  const rows = listed.map((record) => [
    record.ip,
    record.seen,
    record.threat_types?.join("+") ?? record.threat_type,
    record.confidence,
    record.last_seen.slice(0, 10),
    [record.country_code, record.asn].filter(Boolean).join(" "),
    record.sources.join(", "),
    [
      ...record.malware_families,
      ...record.cve_ids,
      record.network && `in ${record.network}`,
      record.withheld && `never blocked: ${record.withheld}`,
    ].filter(Boolean).join(", "),
  ]);
  return table([["ADDRESS", "SEEN", "TYPE", "CONFIDENCE", "LAST LISTED", "NETWORK", "LISTS", "NOTES"], ...rows]);
}
