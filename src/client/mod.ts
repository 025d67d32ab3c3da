/** The API from outside, for `--server`. */
export { type Answer, ApiClient, type ServerOptions } from "./client.ts";
export { DEFAULT_FINGERPRINT, scanOnServer } from "./scan.ts";
export { siteOnServer } from "./site.ts";
