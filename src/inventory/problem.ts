import { codeOf, messageOf } from "../base/mod.ts";

const PROBLEMS: Record<string, string> = {
  ENOENT: "There is no such file.",
  EACCES: "This user may not read it.",
  ELOOP: "Its links form a loop.",
  ERR_OUT_OF_RANGE: "It is damaged: it points past its own end.",
  ERR_BUFFER_OUT_OF_BOUNDS: "It is damaged: it points past its own end.",
};

/** Why a file could not be read, as a sentence that does not name the file. `io/` words its failures as clauses. */
export function problemOf(error: unknown): string {
  const text = PROBLEMS[codeOf(error) ?? ""] ?? messageOf(error);
  return text.replace(/^(?:it|the) /, (word) => word[0]!.toUpperCase() + word.slice(1)).replace(/(?<!\.)$/, ".");
}
