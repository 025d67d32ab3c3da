import { type Pin, purlComponents } from "../components.ts";
import { invalid, unreadableLine } from "../errors.ts";
import type { Extracted } from "../extractor.ts";
import { requireFewComponents } from "../limits.ts";
import { type Line, linesOf } from "../syntax.ts";
import { isOfProject, type TextExtractor } from "./format.ts";

export const goMod: TextExtractor = {
  wants: (file) => file.name === "go.mod" && isOfProject(file),
  recognisesText: (start) => /^module \S+\s*$|^require (?:\(|\S+ v\d)/m.test(start),
  extract(file): Extracted {
    const required: Pin[] = [];
    /** By `path version`, or by the path alone for all of its versions. */
    const replacements = new Map<string, Pin>();
    let listsIndirect = false;
    for (const { verb, words, line } of directives(file.text())) {
      const [first = "", second] = words;
      if (verb === "require") {
        if (!second) throw unreadableLine(line, "a module and its version");
        required.push([first, second]);
      } else if (verb === "replace") {
        const arrow = words.indexOf("=>");
        const [path, version] = words.slice(arrow + 1);
        if (arrow < 1 || !path) throw unreadableLine(line, "a replacement");
        // A folder has no version, so the module that it stands in for is unchecked.
        replacements.set(words.slice(0, arrow).join(" "), version ? [path, version] : [first]);
      } else if (verb === "toolchain" && first.startsWith("go1")) {
        // The `go` line is only the oldest compiler that will do.
        required.push(["stdlib", first.slice(2).split("-")[0]]);
      } else if (verb === "go") listsIndirect = Number(first.split(".")[1]) >= 17;
      requireFewComponents(required.length + replacements.size);
    }
    const pins = required.map((pin) => replacements.get(pin.join(" ")) ?? replacements.get(pin[0]) ?? pin);
    return {
      components: purlComponents("golang", pins),
      warnings: listsIndirect || pins.length === 0 ? [] : [{ code: "direct_only", kind: "go.mod for Go before 1.17" }],
    };
  },
};

/** Each directive, whether it stands alone or in a block. */
function* directives(text: string): Generator<{ verb: string; words: string[]; line: Line }> {
  let block: string | undefined;
  for (const line of linesOf(text)) {
    const words = line.text.slice(0, 2000).split("//")[0]!.match(/[()]|[^\s()"`]+/g) ?? [];
    if (words[0] === ")") block = undefined;
    else if (words[1] === "(") block = words[2] === ")" ? undefined : words[0];
    else if (words[0]) yield { verb: block ?? words[0], words: block ? words : words.slice(1), line };
  }
  if (block) throw invalid("It ends inside a block. Check that the file is whole.");
}
