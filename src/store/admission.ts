/** Whether a validly signed snapshot may replace the live one. Order comes from sequences, never from the clock. */
import { RedoubtError } from "../base/mod.ts";
import type { Manifest } from "../model/mod.ts";
import { isSameRelease, type State } from "./state.ts";

export interface Permissions {
  /** Only `command` means that an operator asked for this import. */
  via: "command" | "watch" | "sync";
  /** Takes an older or reused sequence, and counts on from it. */
  allowOlder?: boolean;
  /** Takes a snapshot that lost a source or many records. */
  allowShrink?: boolean;
}

export function requireInOrder(manifest: Manifest, state: State, { via, allowOlder }: Permissions): void {
  const { name, sequence } = manifest;
  if (state.name !== undefined && name !== state.name) {
    throw new RedoubtError(
      "wrong_name",
      `it is of the dataset named "${name}", and this appliance serves "${state.name}". ` +
        `Build with --name ${state.name}, or use another data directory.`,
    );
  }
  const [live] = state.kept;
  if (allowOlder || isSameRelease(manifest, live)) return;
  const seen = state.seen.some((release) => isSameRelease(manifest, release));
  if (seen && via !== "command") {
    const why = `sequence ${sequence} was imported before, and only "redoubt snapshot import" takes it again.`;
    throw new RedoubtError("old_sequence", why);
  }
  if (sequence > state.highest_sequence) return;
  if (!seen && state.seen.some((release) => release.sequence === sequence)) {
    throw new RedoubtError(
      "reused_sequence",
      `sequence ${sequence} is reused: it was already imported with other content. ` +
        `Build again with --sequence ${state.highest_sequence + 1}.`,
    );
  }
  if (live && sequence < live.sequence) {
    throw new RedoubtError(
      "old_sequence",
      `sequence ${sequence} is older than the live ${live.sequence}. To go back, run "redoubt snapshot rollback"; ` +
        `if ${live.sequence} was mistyped, import with --allow-older.`,
    );
  }
  if (seen) return;
  const why = `sequence ${sequence} is older than ${state.highest_sequence}, which was imported before.`;
  throw new RedoubtError("old_sequence", `${why} To take it all the same, import with --allow-older.`);
}

export function requireBaseIsLive({ base }: Manifest, { kept: [live] }: State): void {
  if (!base || base.content_digest === live?.content_digest) return;
  const found = live ? `sequence ${live.sequence} (content ${live.content_digest.slice(0, 12)})` : "no snapshot";
  throw new RedoubtError(
    "wrong_base",
    `it is a delta that needs the base sequence ${base.sequence} (content ${base.content_digest}), ` +
      `and ${found} is live. Import that base first, or the full snapshot.`,
  );
}
