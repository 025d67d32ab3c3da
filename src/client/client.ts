import type { Buffer } from "node:buffer";
import { readFile } from "node:fs/promises";
import type { IncomingHttpHeaders } from "node:http";
import process from "node:process";
import { z } from "zod";
import { messageOf, RedoubtError } from "../base/mod.ts";
import {
  readBody,
  readCertificates,
  request,
  type RequestOptions,
  statusError,
  tryParseJson,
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

export interface Question extends Pick<RequestOptions, "method" | "body"> {
  /** A member that is a list is repeated, and one that is undefined is left out. */
  query?: object;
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
    { schema, expected, ...question }: Question & { schema: z.ZodType<T>; expected: string },
  ): Promise<Answer<T>> {
    const { body, status, headers } = await this.#send(path, question, expected);
    const answer = schema.safeParse(tryParseJson(body.toString()));
    if (answer.success) return { body: answer.data, headers };
    throw unexpected(status, expected);
  }

  /** Asks for a file, such as CSV. */
  async download(path: string, query: object): Promise<Buffer> {
    return (await this.#send(path, { query }, "file")).body;
  }

  async #send(
    path: string,
    { query = {}, ...init }: Question,
    expected: string,
  ): Promise<Answer<Buffer> & { status: number }> {
    const { caFile, onRetry } = this.options;
    const url = new URL(path, this.base);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    const type = init.body instanceof Uint8Array ? "application/octet-stream" : "application/json";
    const options: RequestOptions = {
      ...init,
      headers: { "authorization": `Bearer ${this.key}`, "content-type": type },
      ca: caFile ? readCertificates(caFile) : undefined,
    };
    const response = await withRetries(async () => {
      const response = await request(url, options);
      if (RETRYABLE.includes(response.status)) throw statusError(response);
      return response;
    }, { retries: 3, backoffMs: 500, onRetry });
    const { status, headers } = response;
    const body = await readBody(response, MAX_ANSWER_BYTES);
    if (status < 300) return { body, status, headers };
    const refusal = refusalSchema.safeParse(tryParseJson(body.toString())).data;
    throw refusal
      ? new RedoubtError(refusal.code, `it answered ${status}: ${refusal.detail}`)
      : unexpected(status, expected);
  }
}

function unexpected(status: number, expected: string): RedoubtError {
  // A proxy in front of the server refuses a large body with a page of its own.
  const code = status === 413 ? "body_too_large" : "bad_answer";
  return new RedoubtError(code, `it answered ${status}, with no ${expected}. Check the server's address.`);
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
