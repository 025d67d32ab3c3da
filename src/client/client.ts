import { readFile } from "node:fs/promises";
import type { IncomingHttpHeaders } from "node:http";
import process from "node:process";
import { z } from "zod";
import { messageOf, RedoubtError, tryParseJson } from "../base/mod.ts";
import {
  readBody,
  readCertificates,
  request,
  type RequestOptions,
  statusError,
  webUrl,
  withRetries,
} from "../io/mod.ts";

const MAX_ANSWER_BYTES = 500 << 20;
const RETRYABLE = [429, 502, 504];

const refusalSchema = z.object({ detail: z.string(), code: z.string().default("refused") });

export interface ServerOptions {
  apiKeyFile?: string;
  caFile?: string;
  /** Told of each failed try that is followed by another. */
  onRetry?: (error: Error) => void;
}

export interface Answer<T> {
  body: T;
  headers: IncomingHttpHeaders;
}

/** One server, and the key for it. */
export class ApiClient {
  private constructor(readonly base: URL, private readonly key: string, private readonly options: ServerOptions) {}

  /** `server` is its address, with or without `/api/v1`. The key comes from the file, else from `REDOUBT_API_KEY`. */
  static async open(server: string, options: ServerOptions): Promise<ApiClient> {
    const base = webUrl(server);
    if (!base) {
      throw new RedoubtError("usage", `--server "${server}" is not a URL. Give one such as https://HOST:PORT.`);
    }
    base.pathname = base.pathname.replace(/(\/api\/v1(\/scan)?)?\/?$/, "/api/v1/");
    return new ApiClient(base, await readKey(options.apiKeyFile), options);
  }

  /**
   * Asks for `path`, which follows `/api/v1/`, and checks the JSON that comes back. A refusal is a RedoubtError with
   * the server's code. `expected` names the answer, for the error about one that is something else.
   */
  async ask<T>(
    path: string,
    { schema, expected, ...init }: Pick<RequestOptions, "method" | "body"> & { schema: z.ZodType<T>; expected: string },
  ): Promise<Answer<T>> {
    const { caFile, onRetry } = this.options;
    const options: RequestOptions = {
      ...init,
      headers: { "authorization": `Bearer ${this.key}`, "content-type": "application/json" },
      ca: caFile ? readCertificates(caFile) : undefined,
    };
    const response = await withRetries(async () => {
      const response = await request(new URL(path, this.base), options);
      if (RETRYABLE.includes(response.status)) throw statusError(response);
      return response;
    }, { retries: 3, backoffMs: 500, onRetry });
    const { status, headers } = response;
    const body = tryParseJson((await readBody(response, MAX_ANSWER_BYTES)).toString());
    const answer = status < 300 ? schema.safeParse(body) : undefined;
    if (answer?.success) return { body: answer.data, headers };
    const refusal = refusalSchema.safeParse(body).data;
    if (refusal) throw new RedoubtError(refusal.code, `it answered ${status}: ${refusal.detail}`);
    // A proxy in front of the server refuses a large body with a page of its own.
    const code = status === 413 ? "body_too_large" : "bad_answer";
    throw new RedoubtError(code, `it answered ${status}, with no ${expected}. Check the server's address.`);
  }
}

async function readKey(file: string | undefined): Promise<string> {
  const text = file === undefined ? process.env.REDOUBT_API_KEY : await readFile(file, "utf8").catch((cause) => {
    throw new RedoubtError("no_key", `Cannot read the key file "${file}": ${messageOf(cause)}.`, { cause });
  });
  const key = text?.trim() ?? "";
  if (/^[!-~]+$/.test(key)) return key;
  throw new RedoubtError(
    "no_key",
    "--server needs one API key, alone, in REDOUBT_API_KEY or in the file --api-key-file.",
  );
}
