/** A `package.json` outside `node_modules`: a project, or a program that was unpacked there. */
import { z } from "zod";
import { type Pin, purlComponents } from "../components.ts";
import type { Extracted, TargetFile } from "../extractor.ts";
import { member, membersOf, parseJsonFile } from "../syntax.ts";
import { isOfProject, type TextExtractor } from "./format.ts";
import { exactVersion, isLocal, unaliased } from "./npm_names.ts";

const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"];

export const packageJson: TextExtractor = {
  wants: (file) => file.name === "package.json" && isOfProject(file),
  recognisesText: (start) =>
    /^\s*\{\s*"name"\s*:/.test(start) && /"(?:devD|d)ependencies"\s*:\s*\{|"main"\s*:/.test(start),
  extract(file): Extracted {
    if (LOCKFILES.some((name) => file.beside(name))) return { components: [] };
    const document = parseJsonFile(file.text());
    const [name, version] = [member(document, "name"), member(document, "version")];
    const isPublished = typeof name === "string" && typeof version === "string" && !member(document, "private");
    const needed = LOCKFILES.some((each) => isAbove(file, each)) ? [] : [...unresolved(file, document)];
    return {
      components: purlComponents("npm", isPublished && name ? [[name, version], ...needed] : needed),
      warnings: needed.length > 0 ? [{ code: "direct_only", kind: "package.json with no lockfile" }] : [],
    };
  },
};

/** What it needs to run, and no `node_modules` holds. */
function* unresolved(file: TargetFile, document: unknown): Generator<Pin> {
  for (const [key, wanted] of membersOf(document, "dependencies", z.string())) {
    const [name, range] = unaliased(key, wanted);
    if (!isLocal(range) && !isAbove(file, `node_modules/${key}/package.json`)) yield [name, exactVersion(range)];
  }
}

/** Whether `path` is in the file's folder, or in one above it. */
function isAbove(file: TargetFile, path: string): boolean {
  return file.path.split("/").some((_, up) => file.beside("../".repeat(up) + path));
}
