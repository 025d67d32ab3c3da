import type { Scheme } from "./scheme.ts";
import { keyedScheme, numberKey } from "./sort_key.ts";

const SHAPE = /^(?:(\d+):)?(\d[0-9a-z.+~:_-]*?)(?:-([0-9a-z.+~_]+))?$/i;

const TILDE = "\x01";
const END = "\x02";

/** Debian's `[epoch:]upstream[-revision]`. */
export const dpkg: Scheme<string> = keyedScheme("dpkg", (text) => {
  const [, epoch = "", upstream, revision = "0"] = SHAPE.exec(text) ?? [];
  return upstream === undefined ? undefined : numberKey(epoch) + partKey(upstream) + partKey(revision);
});

/** A part alternates text and numbers. In the text a tilde sorts first, then the end, then letters, then the rest. */
function partKey(part: string): string {
  // Text and digits in turn, with text at both ends.
  const pieces = part.replace(/[^a-z\d]/gi, punctuationKey).split(/(\d+)/);
  let key = "";
  for (let at = 0; at < pieces.length; at += 2) {
    const text = pieces[at]!, digits = pieces[at + 1] ?? "";
    if (text !== "" || digits !== "") key += text + END + numberKey(digits);
  }
  return key + END;
}

function punctuationKey(mark: string): string {
  return mark === "~" ? TILDE : String.fromCharCode(0x80 + mark.charCodeAt(0));
}
