/** Turns a product's name, as an installer or a person writes it, into the names that the sources may have for it. */
import { memoize } from "../base/mod.ts";
import { nameKeys, squash, withoutAsides, wordsOf } from "../naming/mod.ts";

const CACHED_NAMES = 5000;
const DOTTED_VERSION = /(?:^|\s)(?:version\s|v)?\d+(?:\.\d+)+\S*/gi;
const PLATFORM = /(?:^|\s)(?:x64|x86|x86_64|amd64|arm64|win(?:32|64)|(?:32|64)[ -]?bit|[a-z]{2}-[A-Z]{2})(?=\s|$)/g;
const EDITIONS = new Map([
  ...["esr", "lts", "enterprise", "community", "professional", "pro", "premium", "standard", "home", "datacenter"]
    .map((word) => [word, word] as const),
  ["ee", "enterprise"],
  ["ce", "community"],
]);
const NO_VENDOR = new Set(["", "na", "unknown", "none", "generic", "linux", "os", "system", "windows", "library"]);
/** Words that end a name and tell which release or model it is, such as `2019`, `CU8`, `60F` and the `X` of `5516-X`. */
const RELEASE_WORD =
  /^(?:\d+[a-z]{0,2}|\d\dh\d|(?:r|sp|cu|u)\d+|x|cumulative|update|service|pack|build|release|mui|series)$/;
/** Words that end a name and tell in which form the product comes, such as `VM64`, `i5800`, `VPX` and `NPAPI`. */
const FORM_WORD = /^(?:(?:i|vm)\d+|vm|ve|[mv]px|[np]papi|activex|browser|classic|oss|xi)$/;
/** A model's series and number in one word, such as `SRX345`. */
const MODEL = /^([a-z]{2,})\d{3,}[a-z]{0,2}$/;
/** Adobe's installers end their names in the language. */
const LANGUAGE = / - (?:English|Deutsch|Français|Español|Italiano|Nederlands|Português|Polski|Svenska|Japanese)$/;

export interface Reading {
  /** Each a `nameKey`. */
  names: string[];
  /** The edition that was taken off the name. */
  edition?: string;
  /** The year that was taken off it, as in `Exchange Server 2019`. */
  year?: string;
}

/** Whether it is what inventories write when they know no vendor. */
export function isNoVendor(vendor: string): boolean {
  return NO_VENDOR.has(squash(vendor));
}

/** The words of a name without its brackets, architecture, language and dotted version. */
export function plainWords(product: string): string[] {
  const name = withoutAsides(product).replace(LANGUAGE, "");
  const words = wordsOf(name.replace(PLATFORM, " ").replace(DOTTED_VERSION, " "));
  return words.length > 0 ? words : wordsOf(name);
}

/** The readings of a name, from the whole of it to the least that may still name the product. */
export function readingsOf(product: string, vendors: ReadonlySet<string>): Reading[] {
  return cachedReadings(`${[...vendors].join()} ${product}`);
}

/** A name is read for its aliases, by each matcher, and again for each guess. Vendors' keys hold no space or comma. */
const cachedReadings = memoize((key: string) => {
  const space = key.indexOf(" ");
  return read(key.slice(space + 1), new Set(key.slice(0, space).split(",")));
}, CACHED_NAMES);

function read(product: string, vendors: ReadonlySet<string>): Reading[] {
  let words = plainWords(product);
  const readings: Reading[] = [{
    names: nameKeys([wordsOf(product), wordsOf(withoutAsides(product)), words], vendors),
  }];
  let edition: string | undefined;
  let year: string | undefined;
  while (words.length > 1) {
    const last = words.at(-1)!;
    if (!EDITIONS.has(last) && last !== "edition" && !RELEASE_WORD.test(last) && !FORM_WORD.test(last)) break;
    edition ??= EDITIONS.get(last);
    year ??= /^20\d\d$/.exec(last)?.[0];
    words = words.slice(0, -1);
    readings.push({ names: nameKeys([words], vendors), edition, year });
  }
  const series = MODEL.exec(words.at(-1) ?? "")?.[1];
  if (series) readings.push({ names: nameKeys([[...words.slice(0, -1), series]], vendors) });
  // Tomcat's installer adds the name of its service, as in `Apache Tomcat 9.0 Tomcat9`.
  const [head = "", tail = ""] = withoutAsides(product).split(DOTTED_VERSION);
  const [before, after] = [wordsOf(head), wordsOf(tail.replace(PLATFORM, " "))];
  const isRepeat = after.length > 0 && after.every((word) => before.includes(word.replace(/\d+$/, "")));
  if (isRepeat) readings.push({ names: nameKeys([before], vendors) });
  return readings;
}
