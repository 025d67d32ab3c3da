/** Real lockfiles, package databases, SBOMs and lists, against the packages that each is known to hold. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTarget } from "../../src/inventory/mod.ts";
import { parsePurl } from "../../src/naming/mod.ts";
import { DATA } from "../support/real_data.ts";

const TARGETS = join(DATA, "targets");
const ROWS = readFileSync(join(TARGETS, "expected.tsv"), "utf8").trim().split("\n").slice(1).map((line) =>
  line.split("\t")
);

/** As the table spells a purl. */
function plain(text) {
  const purl = parsePurl(text);
  if (!purl) return [];
  const type = purl.type === "alpine" ? "apk" : purl.type;
  const path = ["deb", "rpm", "apk"].includes(type) ? purl.name : [purl.namespace, purl.name].filter(Boolean).join("/");
  const epoch = type === "deb" && purl.qualifiers.epoch && !purl.version.includes(":")
    ? `${purl.qualifiers.epoch}:`
    : "";
  const version = type === "rpm" ? purl.version.replace(/^\d+:/, "") : epoch + purl.version;
  return `pkg:${type}/${type === "pypi" ? path.toLowerCase().replaceAll("_", "-") : path}${version && `@${version}`}`;
}

test.each(["lockfiles", "os", "sboms", "listings"])(
  "of %s, 99.5 percent is found, with at most 0.5 percent extra",
  async (folder) => {
    const rows = ROWS.filter(([target]) => target.startsWith(`${folder}/`));
    const [missed, extra] = [[], []];
    for (const target of new Set(rows.map(([target]) => target))) {
      const own = rows.filter((row) => row[0] === target);
      const known = new Set(own.map(([, purl]) => purl));
      const { packages } = await readTarget(join(TARGETS, target));
      const found = new Set(packages.flatMap(({ purls }) => purls).flatMap(plain));
      for (const [, purl, need] of own) if (need === "must" && !found.has(purl)) missed.push(`${target} ${purl}`);
      for (const purl of found) {
        if (!known.has(purl) && !known.has(purl.replace(/@[^/]*$/, ""))) {
          extra.push(`${target} ${purl}`);
        }
      }
    }
    const allowed = rows.filter(([, , need]) => need === "must").length * 0.005;
    expect(allowed).toBeGreaterThan(0);
    expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(allowed);
    expect(extra.length, extra.join("\n")).toBeLessThanOrEqual(allowed);
  },
  60_000,
);
