/** Makes what `collect` reads: archives, images, jars, Go programs and package databases. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { zipSync } from "fflate";
import Database from "libsql";
import { pack } from "tar-stream";
import { readTarget } from "../../src/inventory/target.ts";
import { writeFiles } from "./fixtures.ts";
import { tempDir } from "./program.ts";

export const DEBIAN = 'ID=debian\nVERSION_ID="12"\n';

/** Each value is a file's content, or a tar header such as `{ type: "symlink", linkname }`. */
export function tar(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) {
    if (typeof content === "string" || content instanceof Uint8Array) archive.entry({ name }, Buffer.from(content));
    else archive.entry({ name, ...content }, "");
  }
  archive.finalize();
  return buffer(archive);
}

export const link = (linkname) => ({ type: "symlink", linkname });

export function zip(files) {
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, data]) => [name, Buffer.from(data)]))),
  );
}

export function pom(group, name, version) {
  return {
    [`META-INF/maven/${group}/${name}/pom.properties`]: `version=${version}\ngroupId=${group}\nartifactId=${name}\n`,
  };
}

export const jarOf = (name, version) => zip(pom("org.example", name, version));

export function dockerSave(layers, tag = "app:1") {
  const Layers = layers.map((_, index) => `${index}/layer.tar`);
  const manifest = JSON.stringify([{ Config: "config.json", RepoTags: [tag], Layers }]);
  return tar({ ...Object.fromEntries(Layers.map((name, index) => [name, layers[index]])), "manifest.json": manifest });
}

/** The files of an OCI layout, with an image for each list of layers. */
export function ociLayout(images) {
  const files = { "oci-layout": '{"imageLayoutVersion":"1.0.0"}' };
  const blob = (mediaType, content) => {
    const hex = createHash("sha256").update(content).digest("hex");
    files[`blobs/sha256/${hex}`] = content;
    return { mediaType: `application/vnd.oci.image.${mediaType}`, digest: `sha256:${hex}`, size: content.length };
  };
  const manifests = Object.entries(images).map(([tag, layers]) => ({
    ...blob("manifest.v1+json", JSON.stringify({ layers: layers.map((layer) => blob("layer.v1.tar", layer)) })),
    annotations: { "org.opencontainers.image.ref.name": tag },
  }));
  return { ...files, "index.json": JSON.stringify({ schemaVersion: 2, manifests }) };
}

export function dpkgEntry(name, version, fields = {}) {
  const all = {
    Package: name,
    Status: "install ok installed",
    Maintainer: "<team@lists.debian.org>",
    Version: version,
  };
  return `${Object.entries({ ...all, ...fields }).map(([key, value]) => `${key}: ${value}\n`).join("")}\n`;
}

function numbers(write, size, values) {
  const bytes = Buffer.alloc(size * values.length);
  values.forEach((value, index) => bytes[write](value, size * index));
  return bytes;
}
const bigEndian = (...values) => numbers("writeUInt32BE", 4, values);
const littleEndian = (...values) => numbers("writeUInt32LE", 4, values);

/** By tag number; a value is a text, a number, or a list of either. */
export function rpmHeader(tags) {
  const [index, values] = [[], []];
  for (const [tag, value] of Object.entries(tags)) {
    const items = [value].flat();
    const isNumber = typeof items[0] === "number";
    index.push(bigEndian(Number(tag), isNumber ? 4 : 8, Buffer.concat(values).length, items.length));
    values.push(isNumber ? bigEndian(...items) : Buffer.from(`${items.join("\0")}\0`));
  }
  return Buffer.concat([bigEndian(index.length, Buffer.concat(values).length), ...index, ...values]);
}

/** The headers of `inLog` are committed to the write-ahead log only. */
export function rpmSqlite(headers, inLog = []) {
  const file = join(tempDir(), "rpmdb.sqlite");
  const database = new Database(file);
  const insert = (header) => database.exec(`INSERT INTO Packages (blob) VALUES (x'${header.toString("hex")}')`);
  database.exec("PRAGMA page_size = 512; PRAGMA synchronous = OFF");
  database.exec("CREATE TABLE Packages (hnum INTEGER PRIMARY KEY AUTOINCREMENT, blob BLOB NOT NULL)");
  headers.forEach(insert);
  database.exec("PRAGMA journal_mode = WAL");
  inLog.forEach(insert);
  const files = { main: readFileSync(file), log: inLog.length > 0 ? readFileSync(`${file}-wal`) : "" };
  database.close();
  return files;
}

export function rpmNdb(headers) {
  const slots = Buffer.alloc(4096, Buffer.concat([Buffer.from("Slot"), Buffer.alloc(12)]));
  Buffer.concat([Buffer.from("RpmP"), littleEndian(0, 1, 1, 0, 0, 0, 0)]).copy(slots);
  let at = slots.length;
  const blobs = headers.map((header, index) => {
    const size = Math.ceil((header.length + 28) / 16) * 16;
    littleEndian(index + 1, at / 16, size / 16).copy(slots, 36 + 16 * index);
    at += size;
    return Buffer.concat([Buffer.from("BlbS"), littleEndian(index + 1, 0, header.length), header], size);
  });
  return Buffer.concat([slots, ...blobs]);
}

/** A hash page for each header, with its overflow pages after it. */
export function rpmBerkeley(headers) {
  const SIZE = 512;
  const pages = [Buffer.alloc(SIZE)];
  const add = (type) => pages[pages.push(Buffer.alloc(SIZE).fill(type, 25, 26)) - 1];
  headers.forEach((header, index) => {
    const page = add(13);
    page.writeUInt16LE(2, 20);
    numbers("writeUInt16LE", 2, [SIZE - 5, SIZE - 17]).copy(page, 26);
    Buffer.concat([littleEndian(3, pages.length, header.length), Buffer.of(1), littleEndian(index + 1)]).copy(
      page,
      SIZE - 17,
    );
    for (let at = 0; at < header.length; at += SIZE - 26) {
      const overflow = add(7);
      overflow.writeUInt16LE(header.copy(overflow, 26, at), 22);
      overflow.writeUInt32LE(at + SIZE - 26 < header.length ? pages.length : 0, 16);
    }
  });
  littleEndian(0x061561, 9, SIZE, 0, 0, pages.length - 1).copy(pages[0], 12);
  return Buffer.concat(pages);
}

/** A 64-bit ELF program with one segment and no sections. `isOld` gives the layout of Go 1.13 to 1.17. */
export function goProgram(compiler, lines, { isOld = false, size = 0 } = {}) {
  const [DATA, ADDRESS] = [128, 0x400000];
  const long = (...values) => numbers("writeBigUInt64LE", 8, values.map(BigInt));
  const texts = [compiler, `${"<".repeat(16)}${lines.join("\n")}\n${">".repeat(16)}`].map((text) => Buffer.from(text));
  const magic = Buffer.from(`\xff Go buildinf:\x08${isOld ? "\0" : "\x02"}`, "latin1");
  const [first, second] = texts.map(({ length }) => length);
  const data = Buffer.concat(
    isOld
      ? [magic, long(ADDRESS + 32, ADDRESS + 48, ADDRESS + 64, first, ADDRESS + 64 + first, second), ...texts]
      : [magic, long(0, 0), ...texts.flatMap((text) => [Buffer.of(0x80 | text.length & 0x7f, text.length >> 7), text])],
  );
  const headers = Buffer.alloc(DATA);
  headers.write("\x7fELF\x02\x01");
  long(64).copy(headers, 32);
  numbers("writeUInt16LE", 2, [56, 1]).copy(headers, 54);
  Buffer.concat([littleEndian(1, 6), long(DATA, ADDRESS, ADDRESS, data.length)]).copy(headers, 64);
  return Buffer.concat([headers, data], Math.max(size, DATA + data.length));
}

export const readFolder = (files) => readTarget(writeFiles(files));
export const readFile = async (content, name = "target") =>
  readTarget(join(writeFiles({ [name]: await content }), name));
export const namesOf = ({ packages }) => packages.map(({ product, version }) => `${product}@${version}`).sort();
