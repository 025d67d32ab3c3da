import { type Address, flattenSpans, type Labelled, parseBlock, type Span, spanOf } from "../../model/mod.ts";
import { countLeading } from "../search.ts";

/** Lists hold such addresses on purpose, as bogons, or by mistake. Neither says anything about a site's own host. */
export const PRIVATE_REASON =
  "Special-use address space: the address is private or reserved, so being listed is no sign of a threat";

/** Space that no feed hands out, whatever the snapshot holds, by the reason that a lookup gives. */
const BUILT_IN: Record<string, string> = {
  // IPv6 outside 2000::/3 includes NAT64 and IPv4-compatible addresses.
  [PRIVATE_REASON]: `
    0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16
    198.18.0.0/15 224.0.0.0/3 ::/3 4000::/2 8000::/1`,
  // These are routed: AS112, AMT and 6to4 relays, Teredo (in 2001::/23) and 6to4.
  "Special-use address space": `
    192.31.196.0/24 192.52.193.0/24 192.88.99.0/24 192.175.48.0/24 2001::/23 2002::/16 2620:4f:8000::/48`,
  "A public DNS resolver of Cloudflare": "1.0.0.0/24 1.1.1.0/24",
  "A public DNS resolver of Google": "8.8.4.0/24 8.8.8.0/24 2001:4860:4860::/48",
  "A public DNS resolver of Quad9": "9.9.9.0/24 149.112.112.0/24 2620:fe::/48",
  "A public DNS resolver of OpenDNS": `
    208.67.220.0/24 208.67.222.0/24 2620:119:35::/48 2620:119:53::/48 2620:0:ccc::/48 2620:0:ccd::/48`,
  "A public DNS resolver of AdGuard": "94.140.14.0/23 2a10:50c0::/48",
  "A public DNS resolver of CleanBrowsing": "185.228.168.0/23 2a0d:2a00:1::/48 2a0d:2a00:2::/48",
  "A public DNS resolver of Control D": "76.76.2.0/24 76.76.10.0/24 2606:1a40::/47",
  "A public DNS resolver of Level 3": "4.2.2.0/29",
  "Cloudflare's published ranges": `
    103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 131.0.72.0/22
    141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22
    198.41.128.0/17 2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29
    2c0f:f248::/32`,
  "Fastly's published ranges": `
    23.235.32.0/20 43.249.72.0/22 103.244.50.0/24 103.245.222.0/23 103.245.224.0/24 104.156.80.0/20 140.248.64.0/18
    140.248.128.0/17 146.75.0.0/17 151.101.0.0/16 157.52.64.0/18 167.82.0.0/17 167.82.128.0/20 167.82.160.0/20
    167.82.224.0/20 172.111.64.0/18 185.31.16.0/22 199.27.72.0/21 199.232.0.0/16 2a04:4e40::/32 2a04:4e42::/32`,
};

export const BUILT_IN_SPANS: Labelled<string>[] = Object.entries(BUILT_IN).flatMap(([label, ranges]) =>
  ranges.trim().split(/\s+/).map((range) => ({ ...spanOf(parseBlock(range)!), label }))
);

const PRIVATE_SPANS = BUILT_IN_SPANS.filter(({ label }) => label === PRIVATE_REASON);

/** Whether all of `span` is private or reserved, and so never routed on the internet. */
export function isPrivate({ first, last }: Span): boolean {
  return PRIVATE_SPANS.some((span) => span.first <= first && last <= span.last);
}

/** Everything that one site never blocks. */
export class NeverBlock {
  /** In order, and without overlaps. */
  readonly spans: Labelled<string>[];

  /** Each span's label is the reason for it. */
  constructor(spans: Labelled<string>[]) {
    this.spans = flattenSpans(spans);
  }

  reasonFor(address: Address): string | undefined {
    const span = this.spans[this.#firstFrom(address)];
    return span && span.first <= address ? span.label : undefined;
  }

  /** What may be blocked of `span`, in order. Undefined if that is all of it. */
  cut({ first, last }: Span): Span[] | undefined {
    const start = this.#firstFrom(first);
    const left: Span[] = [];
    let index = start;
    for (let hole; (hole = this.spans[index]) && hole.first <= last; index++) {
      if (first < hole.first) left.push({ first, last: hole.first - 1n });
      first = hole.last + 1n;
    }
    if (index === start) return undefined;
    return first <= last ? [...left, { first, last }] : left;
  }

  /** The position of the first span that holds `address` or comes after it. */
  #firstFrom(address: Address): number {
    return countLeading(this.spans.length, (index) => this.spans[index]!.last < address);
  }
}
