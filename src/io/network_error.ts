/** A request that failed. The message may name a host, but never a path, a query or a header: those can hold keys. */
export class NetworkError extends Error {
  override readonly name = "NetworkError";
  /** Whether the same request may succeed later. */
  readonly transient: boolean;
  /** The HTTP status, if the server answered. */
  readonly status?: number;
  /** How long the server asked to be left alone. */
  readonly retryAfterMs?: number;

  constructor(
    readonly code: string,
    message: string,
    options: { transient?: boolean; status?: number; retryAfterMs?: number } = {},
  ) {
    super(message);
    this.transient = options.transient ?? false;
    this.status = options.status;
    this.retryAfterMs = options.retryAfterMs;
  }
}

const REASONS: Record<string, string> = {
  ECONNREFUSED: "refused the connection",
  ECONNRESET: "closed the connection early",
  EPIPE: "closed the connection early",
  ENOTFOUND: "is not a known host name",
  EAI_AGAIN: "could not be looked up",
  EHOSTUNREACH: "cannot be reached",
  ENETUNREACH: "cannot be reached",
  ETIMEDOUT: "did not answer",
};

/** Puts a socket's or TLS's failure in the same words on every runtime. `peer` is the subject of the sentence. */
export function connectionError(error: unknown, peer: string): NetworkError {
  if (error instanceof NetworkError) return error;
  const code = String((error as { code?: unknown }).code ?? "no error code");
  if (/CERT|UNABLE_TO_|INVALID_CA/.test(code)) {
    return new NetworkError(
      "untrusted_certificate",
      `${peer} has a certificate that is not trusted (${code}); check its name, its dates and the CA file`,
    );
  }
  return new NetworkError("connection_failed", `${peer} ${REASONS[code] ?? `failed to answer (${code})`}`, {
    transient: true,
  });
}
