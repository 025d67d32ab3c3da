/** A failure that the operator can act on: one line that says what failed, on which value, and what to do. */
export class RedoubtError extends Error {
  override readonly name = "RedoubtError";

  /** `code` is stable snake_case, for programs, the audit log and metrics. */
  constructor(readonly code: string, message: string, options?: ErrorOptions) {
    super(message, options);
  }
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system, libSQL or Redoubt error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Whether the error, or one that caused it, is that of a full disk or quota. */
export function isFullDisk(error: unknown): boolean {
  if (["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(codeOf(error) ?? "")) return true;
  return error instanceof Error && isFullDisk(error.cause);
}
