/** Targets that are no text: archives, images, programs and package databases, told apart by their content. */
import { Buffer } from "node:buffer";
import { paced, Pacer } from "../base/mod.ts";
import { zipMembers } from "../io/mod.ts";
import { invalid } from "./errors.ts";
import { extractFile, extractTree, sharedSystem, type WalkOptions } from "./extract.ts";
import type { Extractor } from "./extractor.ts";
import { EXTRACTORS } from "./extractors.ts";
import type { Listing } from "./listing.ts";
import { problemOf } from "./problem.ts";
import { goBinary } from "./programs/go_binary.ts";
import { jar, JAR_NAME } from "./programs/jar.ts";
import { ArchiveTree } from "./tree/archive_tree.ts";
import { buffered, type ByteSource, memorySource, startOf } from "./tree/bytes.ts";
import { decompressed } from "./tree/compression.ts";
import type { FileTree } from "./tree/file_tree.ts";
import { imagesIn, imageTree } from "./tree/image.ts";
import { type ArchiveEntry, isTar, tarEntries } from "./tree/tar.ts";
import { TargetFile } from "./tree/target_file.ts";
import { Unpacker } from "./tree/unpacker.ts";

export interface ArchiveOptions extends WalkOptions {
  /** The most that all of its parts may unpack to. */
  maxBytes?: number;
  maxEntries?: number;
}

/** What is held in memory comes from a pipe or a request, and a server reads it between other requests. */
const LIMITS_IN_MEMORY: ArchiveOptions = { maxBytes: 1 << 30, maxEntries: 500_000 };
const SNIFFED_BYTES = 4096;

/** Undefined for text and for workbooks. Failure is a RedoubtError. */
export async function readBinary(bytes: Uint8Array, name = ""): Promise<Listing | undefined> {
  try {
    return await readBinarySource(memorySource(bytes), name, LIMITS_IN_MEMORY);
  } catch (error) {
    throw invalid(problemOf(error));
  }
}

export async function readBinarySource(
  source: ByteSource,
  name: string,
  options: ArchiveOptions,
): Promise<Listing | undefined> {
  using unpacker = new Unpacker(source.size, options);
  const tree = new ArchiveTree(options.maxEntries);
  if (await holdsTar(source)) {
    await paced(tree.add(tarEntries(await unpacker.unpack(source))));
    return await readTree(tree, unpacker, options);
  }
  const file = TargetFile.alone(name, source);
  const start = startOf(source, SNIFFED_BYTES);
  const kind = start.toString("latin1", 0, 4) === "PK\x03\x04" ? await kindOfZip(source) : undefined;
  if (kind === "workbook") return undefined;
  if (kind === "jar" || JAR_NAME.test(name)) return await readAlone(jar, file);
  if (kind === "files") {
    await paced(tree.add(await zipEntries(source, unpacker)));
    return await readTree(tree, unpacker, options);
  }
  const extractor = EXTRACTORS.find((each) => each.recognises?.(start));
  return extractor && await readAlone(extractor, file);
}

/** The images that a tree holds, or else its own files. */
export async function readTree(tree: FileTree, unpacker: Unpacker, options: ArchiveOptions): Promise<Listing> {
  const images = imagesIn(tree);
  if (!images) return await extractTree(tree, options);
  const listings: Listing[] = [];
  for (const [index, image] of images.entries()) {
    const listing = await extractTree(await imageTree(image, unpacker, options.maxEntries), {
      progress: options.progress,
    });
    listings.push(under(images.length > 1 ? `${image.name || `image ${index + 1}`}:/` : "/", listing));
  }
  return {
    components: listings.flatMap(({ components }) => components),
    os: sharedSystem(listings),
    subject: { type: "container", name: [...new Set(images.map(({ name }) => name))].filter(Boolean).join(", ") },
    unread: listings.flatMap(({ unread }) => unread ?? []),
    warnings: listings.flatMap(({ warnings }) => warnings ?? []),
  };
}

/** The same, with `prefix` before each location. */
export function under(prefix: string, listing: Listing): Listing {
  return {
    ...listing,
    components: listing.components.map((each) => ({ ...each, locations: each.locations?.map((at) => prefix + at) })),
    unread: listing.unread?.map((each) => ({ ...each, location: prefix + each.location })),
  };
}

async function readAlone(extractor: Extractor, file: TargetFile): Promise<Listing> {
  const { components, unread, warnings } = await extractFile(extractor, file);
  if (extractor === goBinary && components.length === 0) {
    throw invalid("It is a program, but not one written in Go. Scan its SBOM, or the system that installed it.");
  }
  return { components, unread, warnings };
}

async function holdsTar(source: ByteSource): Promise<boolean> {
  const chunks = decompressed(source);
  if (!chunks) return isTar(source);
  let start = Buffer.alloc(0);
  for await (const chunk of chunks) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= SNIFFED_BYTES) break;
  }
  return isTar(memorySource(start));
}

async function kindOfZip(source: ByteSource): Promise<"workbook" | "jar" | "files"> {
  const pacer = new Pacer();
  for await (const { name } of zipMembers(buffered(source))) {
    if (/^xl\/workbook\.|^mimetype$/.test(name)) return "workbook";
    if (/^META-INF\/(?:MANIFEST\.MF$|maven\/)|^WEB-INF\//i.test(name)) return "jar";
    if (pacer.isDue) await pacer.pause();
  }
  return "files";
}

async function zipEntries(source: ByteSource, unpacker: Unpacker): Promise<ArchiveEntry[]> {
  const [entries, pacer] = [[] as ArchiveEntry[], new Pacer()];
  for await (const member of zipMembers(buffered(source))) {
    const content = await unpacker.keep(await member.content());
    // Windows PowerShell writes backslashes.
    entries.push({ name: member.name.replaceAll("\\", "/"), node: { kind: "file", isExecutable: false, ...content } });
    if (pacer.isDue) await pacer.pause();
  }
  return entries;
}
