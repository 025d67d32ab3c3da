import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { deflateFile } from "../../src/snapshot/zip_writer.ts";
import { tempDir } from "../support/program.ts";

test.each([0, 1, 4 << 20, (21 << 20) + 1])("a file of %i bytes is deflated into one stream", async (size) => {
  const dir = tempDir();
  const [file, to] = [join(dir, "file"), join(dir, "deflated")];
  // The pattern's length divides no chunk, so chunks in the wrong order would show.
  const bytes = Buffer.alloc(size, "eleven byte");
  writeFileSync(file, bytes);
  expect(await deflateFile(file, { to, level: 1 })).toMatchObject({ size });
  expect(inflateRawSync(readFileSync(to)).equals(bytes)).toBe(true);
});
