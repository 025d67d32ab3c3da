import { RedoubtError } from "../../base/mod.ts";
import {
  decodeText,
  readBody,
  request,
  type RequestOptions,
  type RetryOptions,
  statusError,
  withRetries,
} from "../../io/mod.ts";
import { PLAIN_NAME } from "./catalogue.ts";

const MAX_POINTER_BYTES = 4096;

/** The URL of the file that a pointer names. Only a plain name is taken, so that it cannot lead to another host. */
export function followPointer(pointer: URL, options: RequestOptions & RetryOptions): Promise<URL> {
  return withRetries(async () => {
    const response = await request(pointer, options);
    if (response.status !== 200) throw statusError(response);
    const name = decodeText(await readBody(response, MAX_POINTER_BYTES)).trim();
    if (PLAIN_NAME.test(name)) return new URL(name, pointer);
    throw new RedoubtError("bad_download", "its pointer does not hold a plain file name");
  }, options);
}
