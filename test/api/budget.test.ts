import { expect, test } from "vitest";
import { MemoryBudget } from "../../src/api/budget.ts";

test("a budget refuses what would pass a key's limit or the total, and takes back what is freed", () => {
  const budget = new MemoryBudget({ total: 10, perKey: 6 }, "things");
  const [a, alsoA, b] = ["a", "a", "b"].map((key) => budget.open(key));
  a.resize(4);
  expect(() => alsoA.resize(3)).toThrow("Too many things");
  alsoA.resize(2);
  expect(() => b.resize(5)).toThrow("Too many things");
  a.resize(0);
  expect(() => b.resize(6)).not.toThrow();
});
