import { quote } from "../../base/mod.ts";
import { type Pin, purlComponents } from "../components.ts";
import type { Extracted } from "../extractor.ts";
import { requireFewComponents } from "../limits.ts";
import { type Line, linesOf } from "../syntax.ts";
import { isOfProject, type TextExtractor } from "./format.ts";

const NAME = /(?:^|[/-])gradle\.lockfile$|dependency-locks\/[^/]+\.lockfile$/;
const DEPENDENCY = /^([^\s:=]+:[^\s:=]+):([^\s:=]+)(?:=|$)/;

export const gradleLock: TextExtractor = {
  wants: (file) => file.name.endsWith(".lockfile") && NAME.test(file.path) && isOfProject(file),
  recognisesText: (start) => /^# This is a Gradle generated file|^[\w.-]+:[\w.-]+:[\w.+-]+=\w/m.test(start),
  extract(file): Extracted {
    const pins: Pin[] = [];
    let bad: Line | undefined;
    for (const line of linesOf(file.text())) {
      const [, name, version] = DEPENDENCY.exec(line.text.trim()) ?? [];
      if (/^\s*(?:#|empty=)/.test(line.text)) continue;
      if (name) requireFewComponents(pins.push([name, version]));
      else bad ??= line;
    }
    const problem = bad && `Line ${bad.number}, ${quote(bad.text)}, is no dependency. The lines that are were read.`;
    return { components: purlComponents("maven", pins), unread: problem ? [{ location: file.path, problem }] : [] };
  },
};
