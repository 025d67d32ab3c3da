/** Checks documents against the published JSON schemas in the reference data. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv07 from "ajv";
import Ajv04 from "ajv-draft-04";
import addFormats from "ajv-formats";
import Ajv2020 from "ajv/dist/2020.js";
import { DATA } from "./real_data.ts";

/** `name` is a path under `vex/schemas/`. The other schemas in its folder are there for it to refer to. */
export function schemaFaults(name: string, document: unknown) {
  const file = join(DATA, "vex/schemas", name);
  const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));
  const schema = read(file);
  const Ajv = schema.$schema.includes("draft-04") ? Ajv04 : schema.$schema.includes("2020") ? Ajv2020 : Ajv07;
  const ajv = addFormats(new Ajv({ strict: false, logger: false, unicodeRegExp: false }));
  for (const other of readdirSync(dirname(file)).map((each) => join(dirname(file), each))) {
    if (other !== file) ajv.addSchema(read(other));
  }
  ajv.validate(schema, document);
  return ajv.errors ?? [];
}
