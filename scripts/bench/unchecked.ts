/** Redoubt with its reads of derived files unchecked: the baseline for what the checksums cost. */
import { DerivedFile } from "../../src/dataset/derived_file.ts";
import { FileReader } from "../../src/io/mod.ts";

function readerOf(derived: DerivedFile & { plain?: FileReader }): FileReader {
  return derived.plain ??= new FileReader(derived.file);
}

DerivedFile.prototype.readInto = function (target, at, start, end): number {
  return readerOf(this).readInto(target, at, start, end);
};
DerivedFile.prototype.text = function (start, end): string {
  return readerOf(this).text(start, end);
};

await import("../../src/main.ts");
