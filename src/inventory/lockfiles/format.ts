import { type Pin, purlComponents } from "../components.ts";
import { invalid } from "../errors.ts";
import type { Extracted, Extractor, TargetFile } from "../extractor.ts";

/** An extractor of a text file that can also be given alone, under any name or none. */
export interface TextExtractor extends Extractor {
  /** Goes by the start of the text. It is asked only about a file that came alone, and whose name says nothing. */
  recognisesText(start: string): boolean;
  extract(file: TargetFile): Extracted;
}

/** Where package managers keep other people's projects. A lockfile there is its author's, and was not installed. */
const INSIDE_A_PACKAGE =
  /(?:^|\/)(?:node_modules|(?:site|dist)-packages|pkg\/mod|\.cargo\/registry|gems\/[^/]+-\d[^/]*|META-INF\/maven)\//;

export function isOfProject({ path }: TargetFile): boolean {
  return !INSIDE_A_PACKAGE.test(path);
}

export interface Lockfile {
  /** The purl type of its packages. */
  type: string;
  name: RegExp;
  /** What the start of its text has, and that of no other format. */
  mark: RegExp;
  pins(text: string): Iterable<Pin>;
}

/** The extractor of a lockfile that needs no other file. */
export function lockfile({ type, name, mark, pins }: Lockfile): TextExtractor {
  return {
    wants: (file) => name.test(file.name) && isOfProject(file),
    recognisesText: (start) => mark.test(start),
    extract(file): Extracted {
      if (file.size === 0) throw invalid("It is empty. Check the command that made it.");
      return { components: purlComponents(type, pins(file.text())) };
    },
  };
}
