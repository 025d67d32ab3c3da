/** What the package managers' lists share: a package on each line, among a few lines that the tool adds. */
import type { Component, Warning } from "../../model/mod.ts";
import { unreadableLine } from "../errors.ts";
import { requireFewComponents } from "../limits.ts";
import type { InventoryOptions, Listing } from "../listing.ts";
import { type Line, linesOf } from "../syntax.ts";

/** No package's line is longer, and the cap bounds the time that the patterns can take. */
const MAX_LINE_LENGTH = 500;
/** A comment, the prompt of a pasted session, or a tool's remark on standard error. */
const REMARK = /^(?:#|\$ |\[?[\w.-]+@[\w.-]+[: ].*[#$] |PS [A-Z]:|warning:|DEPRECATION:|\[notice\])/i;

export interface ListingFormat {
  /** Goes by the first lines. */
  recognises(lines: string[]): boolean;
  read(lines: Iterable<Line>, options: InventoryOptions): Listing;
}

/** The lines that may say something about packages. */
export function* listedLines(text: string): Generator<Line> {
  for (const { number, text: whole } of linesOf(text)) {
    // Tools colour their output, or draw a spinner, even into a file. A list pasted from a page has no-break spaces.
    // deno-lint-ignore no-control-regex
    const plain = whole.slice(0, MAX_LINE_LENGTH).replace(/\x1b\[[\d;]*[A-Za-z]|^.*\x08/g, "").replaceAll("\u00a0", " ")
      .trim();
    if (plain !== "" && !REMARK.test(plain)) yield { number, text: plain };
  }
}

/** Gathers what the lines of a list say. */
export class PackageList {
  readonly components: Component[] = [];
  readonly #notInstalled: string[] = [];
  readonly #cutShort: string[] = [];

  /** `command` prints such a list, whole. */
  constructor(readonly command: string) {}

  add(component: Component): void {
    requireFewComponents(this.components.push(component) + this.#notInstalled.length);
  }

  addNotInstalled(name: string): void {
    requireFewComponents(this.#notInstalled.push(name) + this.components.length);
  }

  /** It keeps no version and gets no purl, so that what is left of either is never judged as if whole. */
  addCutShort({ vendor, product }: Component): void {
    this.#cutShort.push(product);
    this.add({ vendor, product });
  }

  refuse(line: Line): never {
    throw unreadableLine(line, "a package and its version", `Make the list with "${this.command}".`);
  }

  get listing(): Listing {
    const warnings: Warning[] = [];
    if (this.#notInstalled.length > 0) warnings.push({ code: "not_installed", names: this.#notInstalled });
    if (this.#cutShort.length > 0) warnings.push({ code: "cut_short", names: this.#cutShort, command: this.command });
    return { components: this.components, warnings };
  }
}
