/** XML, with no entity but the five predefined ones: nothing is expanded, and no other file is opened. */
import { SaxesParser } from "saxes";
import { memoize } from "../base/mod.ts";
import { copyOf, decodePieces } from "../io/mod.ts";
import { invalid } from "./errors.ts";
import { MAX_KEPT_CHARACTERS, requireAtMost, requireFewMarks } from "./limits.ts";

const MAX_DEPTH = 512;
/** Of those that are kept. */
const MAX_ELEMENTS = 1_000_000;
/** Less than JSON may have, since the elements that are kept take as much memory again. */
const MAX_MIB = 128;
const MAX_TAGS = 6_000_000;

export interface XmlElement {
  /** Without its prefix. */
  name: string;
  attributes: Record<string, string | undefined>;
  text: string;
  children?: XmlElement[];
}

export interface XmlOptions {
  /** Whether an element below the root is needed. Those that are not are skipped with all that they hold. */
  keeps?(name: string): boolean;
  /** Called at each kept element's end. One that it takes is not kept any longer, so copy what you keep of it. */
  takes?(element: XmlElement): boolean;
}

const sharedCopyOf = memoize(copyOf, 1000);

/** Builds a tree of elements from text that may come in pieces. */
export class XmlReader {
  readonly #parser = new SaxesParser();
  readonly #top: XmlElement = { name: "", attributes: {}, text: "" };
  /** The parser holds a text or a tag until it ends. */
  #sinceTag = 0;

  constructor({ keeps = () => true, takes }: XmlOptions = {}) {
    const open = [this.#top];
    /** How many elements and characters were held when each open one began. */
    const heldBefore: [number, number][] = [];
    let [held, characters, skipping] = [0, 0, 0];
    const kept = (text: string): string => {
      requireAtMost(characters += text.length, MAX_KEPT_CHARACTERS, "characters in its names and values");
      return takes ? text : copyOf(text);
    };
    const onText = (text: string): void => {
      const element = open.at(-1)!;
      if (skipping === 0 && !element.children) element.text += kept(text);
    };
    this.#parser.on("text", onText);
    this.#parser.on("cdata", onText);
    this.#parser.on("opentag", (tag) => {
      this.#sinceTag = 0;
      requireAtMost(open.length + skipping, MAX_DEPTH, "levels of XML");
      const name = tag.name.slice(tag.name.indexOf(":") + 1);
      if (skipping > 0 || (open.length > 1 && !keeps(name))) return void skipping++;
      heldBefore.push([held, characters]);
      requireAtMost(++held, MAX_ELEMENTS, "XML elements");
      // The copy takes a fraction of the memory of the parser's dictionary.
      const attributes = { ...tag.attributes };
      for (const key in attributes) attributes[key] = kept(attributes[key]!);
      open.push({ name: sharedCopyOf(name), attributes, text: "" });
    });
    this.#parser.on("closetag", () => {
      if (skipping > 0) return void skipping--;
      const [element, before] = [open.pop()!, heldBefore.pop()!];
      if (takes?.(element)) [held, characters] = before;
      else (open.at(-1)!.children ??= []).push(element);
    });
    this.#parser.on("doctype", (doctype) => {
      if (!doctype.includes("<!ENTITY")) return;
      throw invalid("It declares XML entities, which are never expanded. Export it without them.");
    });
    this.#parser.on("error", ({ message }) => {
      throw invalid(`It is not valid XML (${message.slice(0, 200)}). Check that the file is whole.`);
    });
  }

  write(text: string): void {
    requireAtMost(this.#sinceTag, MAX_KEPT_CHARACTERS, "characters in one XML element");
    this.#sinceTag += text.length;
    this.#parser.write(text);
  }

  /** The root element. */
  end(): XmlElement {
    this.#parser.close();
    return this.#top.children![0]!;
  }
}

/** The root element, which must be called `root`. */
export function parseXml(bytes: Uint8Array, root: string, options?: XmlOptions): XmlElement {
  requireAtMost(bytes.length / 2 ** 20, MAX_MIB, "MiB of XML");
  requireFewMarks(decodePieces(bytes), "<", { limit: MAX_TAGS, things: "XML tags" });
  const reader = new XmlReader(options);
  let isFirst = true;
  for (const piece of decodePieces(bytes)) {
    reader.write(isFirst ? piece.trimStart() : piece);
    isFirst = false;
  }
  const element = reader.end();
  if (element.name !== root) throw invalid(`Its root element is not <${root}>. Check that it is the right file.`);
  return element;
}

/** The root element's name, going by the start of the text alone. */
export function xmlRootOf(text: string): string | undefined {
  const start = text.slice(0, 1 << 14).replace(/<!--[^]*?(?:-->|$)/g, "").trimStart();
  return start.startsWith("<") ? /<(?:\w+:)?([A-Za-z][\w.-]*)/.exec(start)?.[1] : undefined;
}

/** The elements at a path such as `dependencies/dependency`. */
export function elementsAt(parent: XmlElement | undefined, path: string): XmlElement[] {
  return path.split("/").reduce(
    (found, name) => found.flatMap(({ children = [] }) => children.filter((child) => child.name === name)),
    parent ? [parent] : [],
  );
}

export function textAt(parent: XmlElement | undefined, path: string): string {
  return elementsAt(parent, path)[0]?.text.trim() ?? "";
}
