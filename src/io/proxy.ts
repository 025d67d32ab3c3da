import { Buffer } from "node:buffer";
import { unescape } from "node:querystring";
import ipaddr from "ipaddr.js";
import { NetworkError } from "./network_error.ts";

export type Environment = Record<string, string | undefined>;

/** The proxy that the environment names for `url`, by curl's rules, or undefined to connect directly. */
export function proxyFor(url: URL, environment: Environment): URL | undefined {
  const read = (name: string): string => (environment[name.toLowerCase()] || environment[name] || "").trim();
  const variable = [url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"].find(read);
  if (!variable || read("NO_PROXY").toLowerCase().split(/[\s,]+/).some((rule) => exempts(rule, url))) return undefined;
  const proxy = webUrl(read(variable).includes("://") ? read(variable) : `http://${read(variable)}`);
  if (proxy) return proxy;
  throw new NetworkError("bad_proxy", `${variable} is not of the form http(s)://[USER:PASSWORD@]HOST:PORT`);
}

/** A rule is `*`, a domain with its subdomains, an address or a CIDR range; a domain or address may have a port. */
function exempts(rule: string, url: URL): boolean {
  if (rule === "*") return true;
  const [, name = rule, port] = /^\[(.+)\](?::(\d+))?$/.exec(rule) ?? /^([^:]+):(\d+)$/.exec(rule) ?? [];
  if (port !== undefined && Number(port) !== portOf(url)) return false;
  const host = hostOf(url);
  if (!ipaddr.isValid(host)) {
    const domain = name.replace(/^\*?\./, "");
    return domain !== "" && `.${host}`.endsWith(`.${domain}`);
  }
  const address = ipaddr.parse(host);
  const range = name.includes("/") ? name : `${name}/${address.kind() === "ipv4" ? 32 : 128}`;
  if (!ipaddr.isValidCIDR(range)) return false;
  const [network, bits] = ipaddr.parseCIDR(range);
  return network.kind() === address.kind() && address.match(network, bits);
}

/** `text` as an HTTP or HTTPS URL, or undefined. Unlike `new URL`, it throws no error that repeats a password. */
export function webUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
}

/** The host as a socket takes it: an IPv6 address has no brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

/** The URL's user and password as the header `name`, or no header if it has none. */
export function basicAuth(name: string, url: URL): Record<string, string> {
  if (url.username === "" && url.password === "") return {};
  return { [name]: `Basic ${Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`).toString("base64")}` };
}
