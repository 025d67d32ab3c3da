/** Walks a file tree, and hands each file to the extractor that wants it. */
import { posix } from "node:path";
import { compareValues, Pacer } from "../base/mod.ts";
import type { UnreadFile, Warning } from "../model/mod.ts";
import type { Extracted, Extractor } from "./extractor.ts";
import { EXTRACTORS } from "./extractors.ts";
import { requireFewComponents } from "./limits.ts";
import type { Listing } from "./listing.ts";
import { problemOf } from "./problem.ts";
import { operatingSystemOf } from "./system/os_release.ts";
import { ownersOf } from "./system/ownership.ts";
import { childPath, type FileNode, type FileTree, MAX_PATH_LENGTH, resolve } from "./tree/file_tree.ts";
import { TargetFile } from "./tree/target_file.ts";
import type { Progress } from "./tree/unpacker.ts";
import { isManifest, unlockedAmong } from "./unlocked_manifests.ts";

export interface WalkOptions {
  progress?: Progress;
  /** Whether to look into a folder. */
  enters?(folder: string): boolean;
  /** The tree is a folder on disk, so a link that leads nowhere in it may lead somewhere outside. */
  isOnDisk?: boolean;
}

/** The kernel makes these up. */
const VIRTUAL_FOLDERS = ["proc", "sys", "dev"];
const ARCHIVE_NAME = /\.(?:tar|tgz|tar\.(?:gz|zst|xz|bz2)|zip|whl|nupkg)$/i;

export function extractTree(tree: FileTree, options: WalkOptions = {}): Promise<Listing> {
  return new Walk(tree, options).run();
}

/** What one file lists, each component with its location. */
export async function extractFile(extractor: Extractor, file: TargetFile): Promise<Extracted> {
  const extracted = await extractor.extract(file);
  const locations = file.path ? [file.path] : [];
  return { ...extracted, components: extracted.components.map((each) => ({ locations, ...each })) };
}

function extractorOf(file: TargetFile): Extractor | undefined {
  return EXTRACTORS.find((each) => each.wants(file));
}

class Walk {
  readonly #results: Extracted[] = [];
  readonly #unread: UnreadFile[] = [];
  readonly #archives: string[] = [];
  readonly #manifests: string[] = [];
  readonly #linksOutside: string[] = [];
  readonly #pacer = new Pacer();
  #os: Listing["os"];
  #components = 0;

  constructor(private readonly tree: FileTree, private readonly options: WalkOptions) {}

  async run(): Promise<Listing> {
    const { tree, options: { progress, enters = () => true } } = this;
    this.#os = this.#attempt("etc/os-release", () => operatingSystemOf((path) => TargetFile.in(tree, path)));
    const folders = [""];
    let [done, files] = [0, 0];
    for (const folder of folders) {
      for (const [name, node] of this.#attempt(folder, () => this.#list(folder)) ?? []) {
        const path = childPath(folder, name);
        if (node.kind === "folder") {
          if (enters(path) && !(this.#os && VIRTUAL_FOLDERS.includes(path))) folders.push(path);
          continue;
        }
        const wanted = this.#attempt(
          path,
          () => node.kind === "file" ? this.#file(path, node) : this.#link(path, node),
        );
        if (wanted) await this.#extract(...wanted);
        files++;
      }
      done++;
      if (!this.#pacer.isDue) continue;
      progress?.(`${files} files`, done, folders.length);
      await this.#pacer.pause();
    }
    return this.#listing();
  }

  #attempt<T>(location: string, step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (location === "") throw error;
      this.#unread.push({ location, problem: problemOf(error) });
    }
  }

  #list(folder: string): ReturnType<FileTree["list"]> {
    if (folder.length > MAX_PATH_LENGTH) throw new Error(`Its path has over ${MAX_PATH_LENGTH} characters.`);
    return [...this.tree.list(folder)].sort(([a], [b]) => compareValues(a, b));
  }

  #file(path: string, node: FileNode): [Extractor, TargetFile] | undefined {
    const file = new TargetFile(path, node, this.tree);
    const extractor = extractorOf(file);
    if (!extractor && ARCHIVE_NAME.test(file.name)) this.#archives.push(path);
    if (!extractor && isManifest(file)) this.#manifests.push(path);
    return extractor && [extractor, file];
  }

  /** The walk reaches a link's target anyway, so a link is read only if an extractor wants it by its own name. */
  #link(path: string, { target }: { target: string }): [Extractor, TargetFile] | undefined {
    const isWanted = (): boolean => extractorOf(TargetFile.alone(path, new Uint8Array())) !== undefined;
    let found;
    try {
      found = resolve(this.tree, path);
    } catch (error) {
      if (isWanted()) throw error;
      return undefined;
    }
    if (found?.node.kind === "file") {
      const linked = new TargetFile(path, found.node, this.tree);
      const extractor = extractorOf(linked);
      const isReached = extractor && extractorOf(new TargetFile(found.path, found.node, this.tree));
      return extractor && !isReached ? [extractor, linked] : undefined;
    }
    // In a system's root, an absolute link means that root.
    const leaves = /^(?:\/|\.\.(?:\/|$))/.test(target.startsWith("/") ? target : posix.join(path, "..", target));
    if (found || !leaves || this.#os) return undefined;
    if (isWanted()) throw new Error("It is a link to a place outside the target, which is not followed.");
    if (this.options.isOnDisk) this.#linksOutside.push(path);
  }

  async #extract(extractor: Extractor, file: TargetFile): Promise<void> {
    try {
      const extracted = await extractFile(extractor, file);
      this.#results.push(extracted);
      this.#components += extracted.components.length;
    } catch (error) {
      this.#unread.push({ location: file.path, problem: problemOf(error) });
    }
    requireFewComponents(this.#components);
    if (this.#pacer.isDue) await this.#pacer.pause();
  }

  async #listing(): Promise<Listing> {
    const databases = this.#results.filter(({ ownedFiles }) => ownedFiles);
    const others = this.#results.filter(({ ownedFiles }) => !ownedFiles).flatMap(({ components }) => components);
    const system = databases.flatMap(({ components }) => components);
    const unread = [...this.#unread, ...this.#results.flatMap((each) => each.unread ?? [])];
    if (this.#os && system.length === 0 && !unread.some(({ location }) => /\/(?:dpkg|apk|rpm)\b/.test(location))) {
      const problem = `It names the system ${this.#os.name}, but no dpkg, apk or rpm database lists its packages.`;
      unread.push({ location: "etc/os-release", problem });
    }
    const owners = await ownersOf(this.tree, databases, [
      ...others.map(fileOf),
      ...unread.map(({ location }) => location),
      ...this.#archives,
      ...this.#manifests,
    ]);
    const archives = this.#archives.filter((path) => !owners.has(path));
    const warnings: Warning[] = this.#results.flatMap((each) => each.warnings ?? []);
    if (archives.length > 0) warnings.push({ code: "archives_not_opened", names: archives });
    const unlocked = unlockedAmong(this.#manifests.filter((path) => !owners.has(path)), others);
    if (unlocked.length > 0) warnings.push({ code: "unlocked_manifests", names: unlocked });
    if (this.#linksOutside.length > 0) warnings.push({ code: "links_outside", names: this.#linksOutside });
    return {
      components: [...system, ...others.map((each) => ({ ...each, owner: owners.get(fileOf(each)) }))],
      os: this.#os ?? sharedSystem(databases),
      // A file that the distribution installed is judged through its package, even if it can't be read.
      unread: unread.filter(({ location }) => location === "etc/os-release" || !owners.has(location)),
      warnings,
    };
  }
}

/** The file in the target that a component was found in: for a nested jar, the outermost. */
function fileOf({ locations }: Listing["components"][number]): string {
  return locations?.[0]?.split("!/", 1)[0] ?? "";
}

/** The operating system, if all that have one agree on it. */
export function sharedSystem(parts: Pick<Listing, "os">[]): Listing["os"] {
  const systems = new Map(parts.flatMap(({ os }) => os ? [[`${os.name} ${os.version}`, os] as const] : []));
  return systems.size === 1 ? [...systems.values()][0] : undefined;
}
