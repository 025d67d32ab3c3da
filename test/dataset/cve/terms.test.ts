import fc from "fast-check";
import { expect, test } from "vitest";
import { TermTable } from "../../../src/dataset/cve/term_table.ts";
import { eachTerm, wordsOf } from "../../../src/dataset/cve/terms.ts";
import { blankCve } from "../../../src/model/mod.ts";

const texts = fc.string({
  unit: fc.constantFrom(..."abZ019 -_é٣İ𝐀😀—", "\ud83d", "longword".repeat(4)),
  maxLength: 30,
});

test("words are the runs of letters and digits in any script, cut at 40", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const runs = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
      expect(wordsOf(text)).toEqual(runs.map((run) => run.slice(0, 40)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a name of three characters or more is also a term without its one or two last digits", () => {
  const terms = [];
  const description = "Log4j2 php74 sha256 v8 md5 ab12 2024";
  eachTerm({ ...blankCve(), description, vendor: "" }, (text, start, end) => terms.push(text.slice(start, end)));
  expect(terms).toEqual(["log4j2", "log4j", "php74", "php", "sha256", "v8", "md5", "ab12", "2024"]);
});

test("a table numbers terms in the order of their first use, however far it grows", () => {
  const [table, numbers] = [new TermTable(), new Map()];
  const terms = fc.sample(texts, { seed: 1, numRuns: 5000 });
  for (const term of terms) if (!numbers.has(term)) numbers.set(term, numbers.size);
  const twice = [...terms, ...terms];
  expect(twice.map((term) => table.numberOf(`<${term}>`, 1, term.length + 1))).toEqual(
    twice.map((term) => numbers.get(term)),
  );
  expect([...numbers.values()].map((number) => table.term(number))).toEqual([...numbers.keys()]);
});
