/** For each reader, a file that is past a limit and as large as its kind may be: how soon is it refused, and in what memory? */
import { Buffer } from "node:buffer";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { type CommandLine, run } from "./processes.ts";
import { figure } from "./results.ts";

const [LARGE, SHEETS, QUOTED, XML, WHOLE] = [255 << 20, 191 << 20, 127 << 20, 127 << 20, 63 << 20];
const GOAL = { seconds: 10, mib: 600 };

/** `pad` fills an item, and begins with a letter that makes all of the file's text take two bytes a character. */
type Item = (at: number, pad: string) => string;
type Flood = [name: string, size: number, count: number, head: string, item: Item, tail?: string];

const MANY = 251_000;
const CYCLONEDX = '{"bomFormat":"CycloneDX","components":[';
const SHEET = "<worksheet><sheetData>";
const row = (...cells: string[]): string =>
  `<row>${cells.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("")}</row>`;

// deno-fmt-ignore
const FLOODS: Flood[] = [
  ["rows.csv", LARGE, 8e6, "product,version\n", (_, pad) => `${pad},1\n`],
  ["components.csv", LARGE, MANY, "product,version,note\n", (at, pad) => `a,${at},${pad}\n`],
  ["quoted.csv", QUOTED, MANY, "product,version,note\n", (at, pad) => `"a","${at}","${pad}"\n`],
  ["names.csv", LARGE, MANY, "product,version\n", (at, pad) => `${pad},${at}\n`],
  ["components.xlsx", SHEETS, MANY, SHEET + row("product", "version"), (at, pad) => row("a", `${at}`, pad)],
  ["cyclonedx.json", LARGE, MANY, CYCLONEDX, (_, pad) => `{"name":"${pad}"},`, "{}]}"],
  ["values.json", LARGE, 5e6, `${CYCLONEDX}{"name":"a","tags":[`, (_, pad) => `"${pad}",`, '""]}]}'],
  ["spdx.json", LARGE, MANY, '{"spdxVersion":"SPDX-2.3","packages":[', (_, pad) => `{"name":"${pad}"},`, "{}]}"],
  ["spdx3.json", LARGE, MANY, '{"@graph":[', (_, pad) => `{"type":"software_Package","name":"${pad}"},`, "{}]}"],
  ["syft.json", LARGE, MANY, '{"descriptor":{},"artifacts":[', (_, pad) => `{"name":"${pad}"},`, "{}]}"],
  ["properties.xml", XML, 2.9e6, "<bom><components><component><properties>", (_, pad) => `<property name="a">${pad}</property>`],
  ["components.xml", XML, MANY, "<bom><components>", (at, pad) => `<component><name>package-number-${at}</name><description>${pad}</description></component>`],
  ["request.json", WHOLE, MANY, "[", (_, pad) => `{"product":"${pad}"},`, "{}]"],
  ["sbom.spdx", WHOLE, MANY, "SPDXVersion: SPDX-2.3\n", (_, pad) => `PackageName: ${pad}\n`],
  ["spdx.yaml", WHOLE, MANY, "spdxVersion: SPDX-2.3\npackages:\n", (_, pad) => `- name: ${pad}\n`],
  ["dpkg.tsv", WHOLE, MANY, "a\t1\n".repeat(9000), (at, pad) => `a\t${at}${pad.slice(1)}\n`],
  ["requirements.txt", WHOLE, MANY, "", (at, pad) => `a==${at} # ${pad}\n`],
  ["package-lock.json", WHOLE, MANY, '{"lockfileVersion":3,"packages":{', (at, pad) => `"node_modules/a${at}":{"version":"${pad}"},`, '"":{}}}'],
  ["yarn.lock", 15 << 20, MANY, "# yarn lockfile v1\n", (at, pad) => `a${at}@1:\n  version "${at}"\n  resolved "${pad}"\n`],
  ["Cargo.lock", WHOLE, MANY, "", (at, pad) => `[[package]]\nname = "a${at}"\nversion = "1"\nsource = "${pad}"\n`],
  ["pom.xml", XML, MANY, "<project><dependencies>", (at, pad) => `<dependency><groupId>${pad}</groupId><artifactId>a${at}</artifactId></dependency>`, "</dependencies></project>"],
];

function contentOf([name, size, count, head, item, tail = ""]: Flood): Uint8Array {
  const pad = "ж".padEnd(Math.floor(size / count) - item(count, "").length - 1, "x");
  const bytes = Buffer.allocUnsafe(size + head.length + tail.length);
  let end = bytes.write(head);
  for (let at = 0; at < count; at++) end += bytes.write(item(at, pad), end);
  const content = bytes.subarray(0, end + bytes.write(tail, end));
  if (!name.endsWith(".xlsx")) return content;
  const id = '<Relationships><Relationship Id="a" Target="1.xml"/></Relationships>';
  return zipSync({
    "xl/workbook.xml": Buffer.from('<workbook><sheets><sheet name="One" r:id="a"/></sheets></workbook>'),
    "xl/_rels/workbook.xml.rels": Buffer.from(id),
    "xl/1.xml": content,
  }, { level: 1 });
}

export async function measureFloods(redoubt: CommandLine, dir: string): Promise<void> {
  console.log("\n## Floods\n\n| file | time | peak memory | refusal |\n|---|---|---|---|");
  for (const flood of FLOODS) {
    const content = contentOf(flood);
    for (const name of [flood[0], `${flood[0]}.gz`]) {
      const file = join(dir, name);
      writeFileSync(file, name === flood[0] ? content : gzipSync(content, { level: 1 }));
      const { seconds, peakMib, stderr } = await run([...redoubt, "collect", file], { allow: [1] });
      rmSync(file);
      const marked = (value: number, unit: string, goal: number): string =>
        value < goal ? figure(value, unit) : `**${figure(value, unit)}**`;
      const refusal = /It (?:has|is)[^.]*/.exec(stderr)?.[0] ?? `**${stderr.slice(0, 200).trim() || "none"}**`;
      console.log(
        `| ${name} | ${marked(seconds, "s", GOAL.seconds)} | ${marked(peakMib, "MiB", GOAL.mib)} | ${refusal} |`,
      );
    }
  }
}
