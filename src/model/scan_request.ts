import { z } from "zod";
import { pinQuerySchema } from "./query.ts";

/** The most that one request may hold. */
export const MAX_COMPONENTS = 20_000;

/** A component's text is echoed in each of its findings, so its length bounds the answer's. */
const MAX_TEXT = 8192;

const text = z.string({ error: (issue) => issue.input === undefined ? "is required" : "must be a string" })
  .max(MAX_TEXT, { error: `must be at most ${MAX_TEXT} characters` });

const optionalText = text.nullish().transform((value) => value ?? undefined).optional();

const texts = z.array(text, { error: "must be an array of strings" }).nullish()
  .transform((value) => value ?? undefined).optional();

const fingerprint = z.string({ error: "must be a string of 16 to 256 characters" }).min(16).max(256)
  .describe("Names the scanning system, which takes one of the key's slots");

export const componentSchema = z.object({
  vendor: text.describe("An ecosystem, a distribution, wordpress or the product's vendor"),
  product: text,
  version: optionalText,
  slug: optionalText.describe("The caller's own name for it, echoed in place of product"),
  distro: optionalText.describe("A release, such as debian-12"),
  purl: optionalText,
  cpe: optionalText,
  source: optionalText.describe("The source package that a distribution built it from"),
  source_version: optionalText,
  module: optionalText.describe("An rpm's module stream or modularity label, such as postgresql:13"),
  supplier: optionalText.describe("Who built an rpm: its Vendor tag, or the repository that it came from"),
  purls: texts.describe("Further package URLs"),
  cpes: texts.describe("Further CPE names"),
  bom_refs: texts.describe("Its ids in the SBOM that it came from"),
  locations: texts.describe("The files in which it was found"),
  hosts: texts.describe("The hosts that have it"),
}, { error: "must be an object" });

/** One entry of an inventory, as it is written there. `vendor` may be `""`. */
export type Component = z.infer<typeof componentSchema>;

/** Where a copy of a component was found. */
export const placesSchema = componentSchema.pick({ bom_refs: true, locations: true, hosts: true });
export type Places = z.infer<typeof placesSchema>;

/** The body of `POST /scan` comes in two parts, because a missing slot is reported before a faulty component. */
export const scanSenderSchema = z.object({ fingerprint }, { error: "must be a JSON object" });

export const scanListSchema = z.object({
  components: z.array(z.unknown(), { error: "must be an array" })
    .max(MAX_COMPONENTS, { error: `must hold at most ${MAX_COMPONENTS}; split the inventory` }).nullish(),
});

export const scanRequestSchema = scanSenderSchema.extend({
  components: z.array(componentSchema).max(MAX_COMPONENTS).nullish(),
});

export const sbomSenderSchema = z.object({ fingerprint: fingerprint.optional() });

/** What a column of an asset list can hold. */
const TABLE_COLUMNS = [
  "product",
  "version",
  "vendor",
  "ecosystem",
  "host",
  "purl",
  "cpe",
  "slug",
  "distro",
  "source",
  "source_version",
  "module",
] as const;
export type TableColumn = typeof TABLE_COLUMNS[number];

export const MULTILINE_MODES = ["keep", "split"] as const;

/** Takes `version=Current Version` apart. Undefined if it names no column or no heading. */
export function parseColumnChoice(choice: string): [TableColumn, string] | undefined {
  const [, name, heading] = /^(\w+)=(.+)$/.exec(choice) ?? [];
  const column = TABLE_COLUMNS.find((each) => each === name);
  return column && [column, heading!];
}

export const COLUMN_CHOICE = `COLUMN=HEADING, where COLUMN is one of ${TABLE_COLUMNS.join(", ")}`;

/** What the sender knows about an uploaded file. They are the options of `redoubt scan`. */
export const fileQuerySchema = z.object({
  filename: text.optional().describe("The file's name or path, which becomes the location of a lockfile's packages"),
  distro: text.optional().describe("The release that the system's packages are from, such as debian-12"),
  vendor: text.optional().describe("The vendor or ecosystem of components that name none"),
  column: z.array(text.refine(parseColumnChoice, { error: `must be ${COLUMN_CHOICE}` })).optional()
    .describe("The heading or number of a table's column, as in version=Current Version"),
  multiline: z.enum(MULTILINE_MODES, { error: "must be keep or split" }).optional()
    .describe("Whether a quoted CSV cell may run over several lines, or each line is a row"),
});

export const sbomQuerySchema = sbomSenderSchema.extend({ ...fileQuerySchema.shape, ...pinQuerySchema.shape });
