/** The questions that `cve` and `ip` ask, answered alike from a data directory or by a server. */
import { Buffer } from "node:buffer";
import { z } from "zod";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import type { ApiClient } from "../client/mod.ts";
import { type CveIndex, findAdvisory, type IpView } from "../dataset/mod.ts";
import {
  type AdvisoryRecord,
  advisoryRecordSchema,
  type CommonCveFields,
  commonCveFieldsSchema,
  type IpRecord,
  ipRecordSchema,
  warningText,
} from "../model/mod.ts";
import { openInstalled } from "../store/mod.ts";
import { warn } from "./common.ts";
import type { DataOrServer } from "./data_or_server.ts";

/** A lookup gives undefined for what the data does not hold, and fails where that kind of data is missing. */
export interface Lookups extends Disposable {
  cve(id: string): Promise<CommonCveFields | undefined>;
  search(
    text: string,
    filter: { cisaKev: boolean; limit: number },
  ): Promise<{ total: number; data: CommonCveFields[] }>;
  advisory(id: string): Promise<AdvisoryRecord | undefined>;
  address(ip: string): Promise<IpRecord | undefined>;
}

/** Also passes on the data's warnings, such as that it is stale. */
export async function openLookups(source: DataOrServer): Promise<Lookups> {
  return "data" in source ? await installedLookups(source.data) : await serverLookups(await source.connect());
}

async function installedLookups(dataDir: string): Promise<Lookups> {
  const installed = await openInstalled(dataDir);
  installed.warnings.map(warningText).forEach(warn);
  const { dataset } = installed;
  const lacks = (kind: string): never => {
    throw new RedoubtError("no_data", `The live snapshot holds no ${kind}. Import one that was built with them.`);
  };
  const cves = (): CveIndex => dataset.cves ?? lacks("CVE records");
  let ips: IpView | undefined;
  return {
    cve: (id) => Promise.resolve(cves().commonFields(id)),
    search: (text, { cisaKev, limit }) => Promise.resolve(cves().search({ text, cisaKev }, limit)),
    advisory: (id) => Promise.resolve(dataset.products && findAdvisory(dataset.products, id)),
    async address(ip): Promise<IpRecord | undefined> {
      const found = (ips ??= await installed.ips(warn) ?? lacks("threat addresses")).lookup(ip);
      return typeof found === "object" && "error" in found ? undefined : JSON.parse(Buffer.from(found).toString());
    },
    [Symbol.dispose]: () => installed[Symbol.dispose](),
  };
}

async function serverLookups(client: ApiClient): Promise<Lookups> {
  /** Undefined if the server refuses with one of the codes `absent`. */
  async function ask<T>(path: string, schema: z.ZodType<T>, ...absent: string[]): Promise<T | undefined> {
    try {
      return (await client.ask(path, { schema, expected: "record" })).body;
    } catch (cause) {
      const code = codeOf(cause) ?? "lookup_failed";
      if (absent.includes(code)) return undefined;
      throw new RedoubtError(code, `Cannot ask ${client.base.origin}: ${messageOf(cause)}`, { cause });
    }
  }
  const status = await ask("status", z.object({ warnings: z.array(z.string()) }), "sandbox_key");
  (status?.warnings ?? ["The sandbox key sees only made-up records."]).forEach(warn);
  const pageSchema = z.object({ total: z.number(), data: z.array(commonCveFieldsSchema) });
  return {
    cve: (id) => ask(`cve/${id}`, commonCveFieldsSchema, "cve_not_found"),
    search: async (q, { cisaKev, limit }) =>
      (await ask(`cve?${new URLSearchParams({ q, cisa_kev: `${cisaKev}`, limit: `${limit}` })}`, pageSchema))!,
    advisory: (id) =>
      ask(`advisory/${encodeURIComponent(id)}`, advisoryRecordSchema, "advisory_not_found", "no_data", "sandbox_key"),
    address: (ip) => ask(`ip/${ip}`, ipRecordSchema, "ip_not_found"),
    [Symbol.dispose](): void {},
  };
}
