/** What `redoubt scan` scans against: a data directory or a server. Both give the same outcome. */
export { scanInstalled } from "./installed.ts";
export type { Outcome } from "../../model/mod.ts";
export { DEFAULT_FINGERPRINT, scanOnServer, type ServerOptions } from "./server.ts";
