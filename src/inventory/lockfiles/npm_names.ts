/** How npm, Yarn, pnpm and Bun write a package. */

/** Takes `name@rest` apart. A scope starts with `@` too. */
export function splitAtName(descriptor: string): [name: string, rest: string] {
  const at = descriptor.indexOf("@", 1);
  return at < 0 ? [descriptor, ""] : [descriptor.slice(0, at), descriptor.slice(at + 1)];
}

/** The package behind an alias, whose range is `npm:name@range`. */
export function unaliased(name: string, range: string): [name: string, range: string] {
  return /^npm:.+@/.test(range) ? splitAtName(range.slice("npm:".length)) : [name, range];
}

/** Whether a range leads to a folder of the project itself. */
export function isLocal(range: string): boolean {
  return /^(?:workspace|link|portal|root):/.test(range) || (range.startsWith("file:") && !/\.t(?:gz|ar)/.test(range));
}

/** `""` for a range, a URL or a commit. */
export function exactVersion(text: string): string {
  return /^=?v?(\d+\.\d+\.\d[\w.+-]*)$/.exec(text)?.[1] ?? "";
}
