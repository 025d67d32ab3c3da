import { isUtf8 } from "node:buffer";
import { decodeText, readAtMost } from "../../../io/mod.ts";
import { parseCveId, RULE_FIELDS } from "../../../model/mod.ts";
import type { InputFile, Sink } from "../../format.ts";
import { isLogo, LOGO_LIMITS } from "./values.ts";
import { addVendor } from "./vendors.ts";

// Code and images can't say what they are for, so the name of their folder does.

const TEXT_FOLDERS: string[] = ["poc_code", ...RULE_FIELDS];
const LOGO_FOLDER = "vendor_logos";
const MAX_TEXT_SIZE = 256 << 10;

function folderOf({ path, diskPath }: InputFile): string {
  return (path.includes("!/") ? path : diskPath).split(/[\\/]/).at(-2) ?? "";
}

export function isAttachment(file: InputFile): boolean {
  const folder = folderOf(file);
  return (folder === LOGO_FOLDER || TEXT_FOLDERS.includes(folder)) && !/^(\.|readme|licen[cs]e)/i.test(file.name);
}

/** `poc_code/CVE-2014-0160.sh`, `yara_rule/CVE-2021-44228.yar` and the like, or `vendor_logos/acme.png`. */
export async function readAttachment(file: InputFile, sink: Sink): Promise<void> {
  const folder = folderOf(file);
  const at = `"${file.path}"`;
  const rule = folder === LOGO_FOLDER
    ? `a logo must be ${LOGO_LIMITS}`
    : `a file in ${folder} must hold UTF-8 text, at most ${MAX_TEXT_SIZE >> 10} KiB of it`;
  const bytes = await readAtMost(file.chunks(), MAX_TEXT_SIZE, () => new Error(rule));
  if (folder === LOGO_FOLDER) {
    if (!isLogo(bytes)) throw new Error(rule);
    const fields = { logo_base64: `data:image/png;base64,${bytes.toString("base64")}` };
    return addVendor(sink, { vendor: file.name.replace(/\.png$/i, ""), at, fields });
  }
  const id = parseCveId(/^CVE-\d+-\d+/i.exec(file.name)?.[0] ?? "");
  if (!id) throw new Error(`the name of a file in ${folder} must start with a CVE id, as in CVE-2014-0160.txt`);
  if (bytes.length === 0 || bytes.includes(0) || !isUtf8(bytes)) throw new Error(rule);
  const data = { at, fields: { [folder]: decodeText(bytes) } };
  sink.add({ kind: "site_record", id: `${id} ${at}`, modified: "", cves: [id], createsRecord: false, data });
}
