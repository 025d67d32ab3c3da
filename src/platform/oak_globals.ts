/**
 * Takes the place of `_dnt.shims.js` in Oak's npm build, which would bring undici and two Deno shims. Their `Response`
 * is refused by the runtimes' own servers.
 */

export const { Blob, crypto, fetch, File, FormData, Headers, Request, Response } = globalThis;

/** Oak reads `Deno.errors` whenever it handles an error, on every runtime. */
export const Deno = globalThis.Deno ?? { errors: { NotFound: class NotFound extends Error {} } };

/** Oak takes any runtime with a `global` for Node, and prints a warning at import. */
export const dntGlobalThis: typeof globalThis = new Proxy(globalThis, {
  has: (target, name) => name !== "global" && name in target,
});
