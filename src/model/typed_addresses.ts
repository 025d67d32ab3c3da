/** Addresses as people paste them and as logs write them. */
import { formatAddress, parseAddress } from "./ip_address.ts";

const DEFANGED_DOT = / ?[[({](?:\.|dot)[\])}] ?|\\\./gi;
const DEFANGED_COLONS = /[[({](::?(?:\/\/)?)[\])}]/g;

/** Not part of a longer dotted number, though tcpdump's `address.port` is taken. */
const IPV4 = /(?<!\d|\d\.)(\d{1,3}(?:\.\d{1,3}){3})(?:\.\d{1,5})?(?!\d|\.\d)/g;
const MAYBE_IPV6 = /::|(?::[\da-f]+){7}/i;

/** Undoes what reports do to keep an address from being clicked: `192[.]0(dot)2[.]1`, `2001[:]db8[::]1`. */
function refang(text: string): string {
  return text.replace(DEFANGED_DOT, ".").replace(DEFANGED_COLONS, "$1");
}

function canonical(text: string): string | undefined {
  const address = parseAddress(text);
  return address === undefined ? undefined : formatAddress(address);
}

/** One address, which may be defanged, have a port, or be the host of a URL. Undefined for anything else. */
export function typedAddress(typed: string): string | undefined {
  const text = refang(typed.trim()).replace(/[,;]$/, "");
  const host = /^\w+:\/\/([^/?#]+)/.exec(text)?.[1] ?? text;
  const [, bracketed, ipv4] = /^(?:\[(.+)\]|([\d.]+))(?::\d{1,5})?$/.exec(host) ?? [];
  return canonical(bracketed ?? ipv4 ?? host);
}

/** Every address in a line of a log, once each. */
export function addressesIn(line: string): Set<string> {
  const text = refang(line);
  // Some firewalls pad each number with zeros.
  const found = Array.from(text.matchAll(IPV4), ([, ipv4]) => canonical(ipv4!.replace(/\b0+(?=\d)/g, "")));
  if (MAYBE_IPV6.test(text)) {
    for (const word of text.split(/[^\w:.]+/)) if (word.length < 100 && MAYBE_IPV6.test(word)) found.push(ipv6In(word));
  }
  return new Set(found.filter((address) => address !== undefined));
}

/** A word may have a label before the address, as in `outside:2001:db8::1`, and a port or punctuation after it. */
function ipv6In(word: string): string | undefined {
  for (const start of [word, word.slice(word.indexOf(":") + 1)]) {
    for (const candidate of [start, start.replace(/[:.]$/, ""), start.replace(/[:.]\d{1,5}[:.]?$/, "")]) {
      // Without a digit it is more likely a name in a program, such as `Face::add`.
      const address = /\d/.test(candidate) && candidate.includes(":") ? canonical(candidate) : undefined;
      if (address) return address;
    }
  }
  return undefined;
}
