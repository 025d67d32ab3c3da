/** What differs between Deno and Bun. */
export { consoleFiles, resvgWasm, simpleIcon, starterFiles } from "./assets.ts";
export { collectGarbage, collectYoungGarbage, freeBytes, selfCommand, VERSION } from "./self.ts";
export { type Handler, listen, type Listener, requestsInFlight, type TlsFiles } from "./serve.ts";
export { nonBlockingStderr } from "./stderr.ts";
export { nextTurn } from "./turn.ts";
