import { codeOf, messageOf, RedoubtError } from "../../base/mod.ts";
import { refuseFailedDownload } from "../failed_download.ts";
import type { InputFile, Sink, SourceFormat } from "../format.ts";
import { type DiskFile, walkFile } from "../input/mod.ts";

export interface VetOptions {
  formats: SourceFormat[];
  workDir: string;
  /** Whether the copy that this one would replace held any record. */
  hadRecords: boolean;
}

/**
 * Reads a download as the build will, and throws unless it holds data. So an error page (code `web_page`), a cut
 * archive or an API's error with status 200 never replaces a good copy. Returns whether it holds any record.
 */
export async function vet(file: DiskFile, { formats, workDir, hadRecords }: VetOptions): Promise<boolean> {
  const seen = { known: 0, taken: 0, skipped: 0 };
  const take = (): void => void seen.taken++;
  // KEV's list of its own entries is there even when it is empty.
  const add: Sink["add"] = ({ kind }) => kind === "kev_catalogue" || take();
  const skip = (): void => void seen.skipped++;
  const sink: Sink = { add, epss: take, ip: take, skip, unreadable: skip, dated: () => {}, from: () => sink };

  async function visit(input: InputFile): Promise<void> {
    const isInArchive = input.path !== file.path;
    if (!isInArchive) refusePage(input);
    const format = formats.find((candidate) => candidate.detect(input));
    if (!format) return;
    seen.known++;
    if (!format.oneRecordPerFile) return await format.read(input, sink);
    // One bad record does not fail a build, so once a good one has turned up the others need no parsing here.
    if (seen.taken === 0) await format.read(input, sink).catch(() => seen.skipped++);
  }

  await walkFile(file, { visit, progress: () => {}, workDir }).catch((error: Error) => {
    const reason = error.message.replace(`Cannot read "${file.path}": `, "").replace(/^Cannot/, "cannot");
    throw refusal(reason, codeOf(error.cause) === "web_page" ? "web_page" : undefined);
  });
  if (seen.known === 0) throw refusal("it is in no format that the build reads");
  if (seen.taken === 0 && seen.skipped > 0) throw refusal("it holds no usable record");
  if (seen.taken === 0 && hadRecords) throw refusal("it holds no record; if that is right, delete the old copy");
  return seen.taken > 0;
}

function refusePage(input: InputFile): void {
  if (input.isWhole && input.head.trim() === "") throw new Error("it is empty");
  try {
    refuseFailedDownload(input);
  } catch (error) {
    throw new RedoubtError("web_page", messageOf(error));
  }
}

/** The readers' advice to download a file again is of no use here. */
function refusal(reason: string, code = "bad_download"): RedoubtError {
  return new RedoubtError(code, `the download was refused: ${reason.replace(/(\. Download it again)?\.?$/, "")}`);
}
