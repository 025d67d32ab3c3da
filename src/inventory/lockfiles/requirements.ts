/** pip's requirements files, and what `pip freeze` prints. */
import { quote } from "../../base/mod.ts";
import type { UnreadFile } from "../../model/mod.ts";
import { packageName } from "../../naming/mod.ts";
import { type Pin, purlComponents } from "../components.ts";
import type { Extracted, TargetFile } from "../extractor.ts";
import { requireFewComponents } from "../limits.ts";
import { type Line, linesOf } from "../syntax.ts";
import { isOfProject, type TextExtractor } from "./format.ts";

const PATH = /(?:^|\/)(?:[^/]*requirements[^/]*|requirements\/[^/]+)\.txt$/i;
const REQUIREMENT = /^([a-z0-9][\w.-]*)\s*(?:\[[^\]]*\]\s*)?(?:$|@|\(?([<>=!~].*))/i;
const INCLUDE = /^(?:-([rc])\s*|--([rc])(?:equirement|onstraint)[\s=]+)(.+)/;
/** The name in a link to a repository, or the name and version in that of a wheel or a source archive. */
const EGG = /[#&]egg=([a-z0-9][\w.-]*)/i;
const ARCHIVE = /(?:^|\/)([a-z][\w.]*(?:-[a-z][\w.]*)*)-(\d[\w.+!]*)(?:-[^/]*\.whl|\.tar\.gz|\.zip)(?:$|#)/i;
const MAX_LINE_LENGTH = 2000;
const MAX_FILES = 100;

export const requirements: TextExtractor = {
  wants: (file) => file.name.endsWith(".txt") && PATH.test(file.path) && isOfProject(file),
  recognisesText: (start) => /^[\w.-]+(?:\[[\w, -]*\])? *[=>~]==? *\d/m.test(start),
  extract(file): Extracted {
    const { required, constraints, unread } = readWithIncludes(file);
    const key = (name: string): string => packageName("PyPI", name);
    const pinned = new Map(
      [...constraints, ...required].flatMap(([name, version]) => version ? [[key(name), version]] : []),
    );
    const pins = required.map(([name, version]): Pin => [name, version ?? pinned.get(key(name))]);
    return { components: purlComponents("pypi", pins), unread };
  },
};

function readWithIncludes(first: TargetFile): { required: Pin[]; constraints: Pin[]; unread: UnreadFile[] } {
  const [required, constraints, unread]: [Pin[], Pin[], UnreadFile[]] = [[], [], []];
  const queue = [{ file: first, pins: required }];
  for (const { file, pins } of queue) {
    const report = (problem: string): void => void unread.push({ location: file.path, problem });
    for (const { number, text } of logicalLines(file.text())) {
      const [, short, long, path] = INCLUDE.exec(text) ?? [];
      if (path) {
        const into = (short ?? long) === "r" ? pins : constraints;
        const other = queue.length < MAX_FILES ? file.beside(path) : undefined;
        if (other && !queue.some((each) => each.file.path === other.path && each.pins === into)) {
          queue.push({ file: other, pins: into });
        } else if (!other && into === required) {
          report(`Line ${number} includes ${quote(path)}, which is not in the target. Scan the folder that has both.`);
        }
      } else if (!isOptionOrFolder(text)) {
        const pin = pinOf(text.replace(/^(?:-e|--editable)[\s=]*/, ""));
        if (pin) pins.push(pin);
        else report(`Line ${number}, ${quote(text)}, names no package. The other lines were read.`);
      }
      requireFewComponents(required.length + constraints.length + unread.length);
    }
  }
  return { required, constraints, unread };
}

/** Lines joined at their backslashes, without comments. Past its first words, a long one holds only hashes. */
function* logicalLines(text: string): Generator<Line> {
  let open: Line | undefined;
  for (const line of linesOf(text)) {
    const own = line.text.replace(/(?:^|\s)#.*/, "");
    if (open && line.number > open.number + 1) open = void (yield open);
    const joined = ((open?.text ?? "") + own.replace(/\\$/, "")).slice(0, MAX_LINE_LENGTH).trimStart();
    open = own.endsWith("\\") ? { number: line.number, text: joined } : undefined;
    if (!open && joined !== "") yield { number: line.number, text: joined.trimEnd() };
  }
  if (open) yield open;
}

/** A folder is the project's own code. */
function isOptionOrFolder(line: string): boolean {
  const [, editable] = /^(?:-e|--editable)[\s=]*(.*)/.exec(line) ?? [];
  const target = editable ?? line;
  return target.startsWith("-") || (/^(?:[./]|file:)/.test(target) && !/\.(?:whl|tar\.gz|zip)/.test(target));
}

/** Only `==` pins a version. The lowest of a range is seldom the one that is installed. */
function pinOf(line: string): Pin | undefined {
  const requirement = line.replace(/(?:;|\s-[-C]).*/, "").trimEnd();
  const [, file, fileVersion] = ARCHIVE.exec(requirement) ?? [];
  const [, name, specifiers = ""] = file && !requirement.includes("@") ? [] : REQUIREMENT.exec(requirement) ?? [];
  if (name) return [name, /(?:^|,)\s*===?\s*([\w.+!-]+)\s*(?:$|[,)])/.exec(specifiers)?.[1] ?? fileVersion];
  const linked = file ?? EGG.exec(requirement)?.[1];
  return linked ? [linked, fileVersion] : undefined;
}
