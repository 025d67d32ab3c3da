import { Readable } from "node:stream";
import { codeOf, messageOf, paced, type Work } from "../../base/mod.ts";
import { decodeText, decompressorFor, parseJson, readAtMost } from "../../io/mod.ts";
import { readCsaf } from "./csaf.ts";
import { readCycloneDx } from "./cyclonedx.ts";
import { cycloneDxFromXml } from "./cyclonedx_xml.ts";
import { readOpenVex } from "./openvex.ts";
import { invalidVex, type VexDocument } from "./statement.ts";

/** Both as it is given and as unpacked. */
export const MAX_VEX_BYTES = 32 << 20;
const MAX_VALUES = 2_000_000;

/** The errors of the parsers that VEX shares with inventories. */
const FAULTS = ["invalid_inventory", "invalid_json", "json_too_deep", "json_too_large"];

/** OpenVEX, CycloneDX or CSAF, compressed or not. What is wrong with it is an error with the code `invalid_vex`. */
export async function readVex(bytes: Uint8Array): Promise<VexDocument> {
  const text = decodeText(await unpacked(bytes)).trimStart();
  const document = await paced(documentIn(text)).catch((error) => {
    throw FAULTS.includes(codeOf(error) ?? "") ? invalidVex(messageOf(error)) : error;
  });
  if (document.statements.length === 0) throw invalidVex("It holds no VEX statement. Check that it is the right file.");
  return document;
}

function unpacked(bytes: Uint8Array): Promise<Uint8Array> {
  const tooLarge = (): Error => invalidVex(`It is over ${MAX_VEX_BYTES >> 20} MiB. Split it.`);
  return readAtMost(decompressorFor(bytes)?.(Readable.from([bytes])) ?? bytes, MAX_VEX_BYTES, tooLarge)
    .catch((error) => {
      throw codeOf(error) === "invalid_vex" ? error : invalidVex("It cannot be unpacked. Check that it is whole.");
    });
}

function* documentIn(text: string): Work<VexDocument> {
  if (text.startsWith("<")) return yield* readCycloneDx(yield* cycloneDxFromXml(text));
  const json = text.startsWith("{") ? parseJson(text, { maxValues: MAX_VALUES }) as object : {};
  if ("statements" in json) return yield* readOpenVex(json);
  if ("bomFormat" in json) return yield* readCycloneDx(json);
  if ("document" in json) return yield* readCsaf(json);
  throw invalidVex("It is not OpenVEX, CycloneDX or CSAF. Check that it is the right file.");
}
