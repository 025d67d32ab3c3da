/** Container images, as `docker save` and the OCI image layout keep them. */
import { z } from "zod";
import { paced, quote } from "../../base/mod.ts";
import { parseJson } from "../../io/mod.ts";
import { check, invalid } from "../errors.ts";
import { problemOf } from "../problem.ts";
import { ArchiveTree } from "./archive_tree.ts";
import type { FileTree } from "./file_tree.ts";
import { tarEntries } from "./tar.ts";
import { TargetFile } from "./target_file.ts";
import type { Unpacker } from "./unpacker.ts";

const MAX_IMAGES = 100;
const MAX_LAYERS = 500;
const MAX_MANIFEST_BYTES = 4 << 20;

export interface Image {
  /** Its tag, or `""`. */
  name: string;
  /** The lowest first. */
  layers: TargetFile[];
}

const dockerManifest = z.array(z.object({ RepoTags: z.array(z.string()).nullish(), Layers: z.array(z.string()) }));

const descriptor = z.object({
  mediaType: z.string().default(""),
  digest: z.string().regex(/^[a-z0-9]+:[a-f0-9]+$/),
  size: z.number().optional(),
  annotations: z.record(z.string(), z.string()).nullish(),
  platform: z.object({ architecture: z.string() }).nullish(),
});
type Descriptor = z.infer<typeof descriptor>;
const ociManifest = z.object({ manifests: z.array(descriptor).nullish(), layers: z.array(descriptor).nullish() });

/** Signatures and attestations are kept as layers too. */
const NO_FILE_SYSTEM = /[+.]json$/;

/** The images whose parts `tree` holds, or undefined if it is an ordinary folder or archive. */
export function imagesIn(tree: FileTree): Image[] | undefined {
  const images = dockerImages(tree) ?? (tree.at("oci-layout") && ociImages(tree));
  if (images?.length === 0) throw invalid("It has an image's index, but no image. Save the image again.");
  if (images && images.length > MAX_IMAGES) throw tooManyImages();
  return images;
}

/** The file system that a container of the image would see. */
export async function imageTree({ layers }: Image, unpacker: Unpacker, maxEntries?: number): Promise<FileTree> {
  if (layers.length > MAX_LAYERS) throw invalid(`The image has over ${MAX_LAYERS} layers.`);
  const tree = new ArchiveTree(maxEntries);
  for (const [index, layer] of layers.entries()) {
    const title = `Layer ${index + 1} of ${layers.length}`;
    try {
      const tar = await unpacker.unpack(layer, title);
      await paced(tree.add(tarEntries(tar, { isLayer: true }), { isLayer: true }));
    } catch (error) {
      throw invalid(`${title} cannot be read. ${problemOf(error)}`);
    }
  }
  return tree;
}

function dockerImages(tree: FileTree): Image[] | undefined {
  // Web applications have files of this name too.
  const file = tree.at("manifest.json")?.kind === "file" ? TargetFile.in(tree, "manifest.json") : undefined;
  if (!file || file.size > MAX_MANIFEST_BYTES || !/^\s*\[.*"Layers"\s*:/s.test(file.text())) return undefined;
  return check(dockerManifest, parseJson(file.text()), file.path).map(({ RepoTags, Layers }) => ({
    name: RepoTags?.[0] ?? "",
    layers: Layers.map((path) => part(tree, path)),
  }));
}

function ociImages(tree: FileTree): Image[] {
  const images: Image[] = [];
  const seen = new Set<string>();
  const queue = [{ file: part(tree, "index.json"), name: "" }];
  for (const { file, name } of queue) {
    if (file.size > MAX_MANIFEST_BYTES) throw invalid(`${file.path} is larger than ${MAX_MANIFEST_BYTES >> 20} MiB.`);
    const { manifests, layers } = check(ociManifest, parseJson(file.text()), file.path);
    const archives = layers?.filter(({ mediaType }) => !NO_FILE_SYSTEM.test(mediaType)) ?? [];
    if (archives.length > 0) images.push({ name, layers: archives.map((layer) => blob(tree, layer)) });
    for (const child of manifests ?? []) {
      const { digest, annotations, platform } = child;
      // An index lists every platform, though only some were saved.
      if (seen.has(digest) || (platform && !TargetFile.in(tree, blobPath(child)))) continue;
      if (seen.add(digest).size > 4 * MAX_IMAGES) throw tooManyImages();
      const tag = annotations?.["io.containerd.image.name"] ?? annotations?.["org.opencontainers.image.ref.name"];
      queue.push({ file: blob(tree, child), name: tag ?? name });
    }
  }
  return images;
}

function blobPath({ digest }: Descriptor): string {
  return `blobs/${digest.replace(":", "/")}`;
}

function blob(tree: FileTree, described: Descriptor): TargetFile {
  const file = part(tree, blobPath(described));
  if (described.size === undefined || described.size === file.size) return file;
  throw invalid(`The image's part ${file.path} has ${file.size} bytes, not ${described.size}. Save the image again.`);
}

function part(tree: FileTree, path: string): TargetFile {
  const file = TargetFile.in(tree, path);
  if (!file) throw invalid(`The image lacks its part ${quote(path)}. Save the image again.`);
  return file;
}

function tooManyImages(): Error {
  return invalid(`It holds over ${MAX_IMAGES} images. Save them in several archives.`);
}
