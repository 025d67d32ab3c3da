/** API keys with their credits, slots and rate limits, in a libSQL file of their own. */
export type { Account, SlotClaim } from "./account.ts";
export { Bucket } from "./bucket.ts";
export { repairNotice } from "./edit.ts";
export { Keyring } from "./keyring.ts";
export {
  createKey,
  freeSlots,
  type IssuedKey,
  type KeySettings,
  listKeys,
  listSlots,
  revokeKey,
  rotateKey,
  updateKey,
} from "./keys.ts";
export { restoreKeys } from "./rebuild.ts";
export type { KeyInfo } from "./summary.ts";
export { exportKeys, importKeys } from "./transfer.ts";
