/** The web console's files. They hold no data: the page asks the API, with the key that its user types. */
import { consoleFiles } from "../platform/mod.ts";

const TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  css: "text/css; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  svg: "image/svg+xml",
};

/** Nothing inline and nothing from elsewhere. `data:` is for vendors' logos. */
const POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

let files: Map<string, Uint8Array> | undefined;

export function consoleResponse(pathname: string): Response | undefined {
  const name = pathname === "/" ? "index.html" : pathname.slice(1);
  const content = (files ??= consoleFiles()).get(name);
  if (!content) return undefined;
  return new Response(new Uint8Array(content), {
    headers: {
      "Content-Type": TYPES[name.slice(name.lastIndexOf(".") + 1)]!,
      "Content-Security-Policy": POLICY,
      "X-Content-Type-Options": "nosniff",
      "Referrer-Policy": "no-referrer",
      "Cache-Control": "no-cache",
    },
  });
}
