import { expect, test } from "vitest";
import { consoleResponse } from "../../src/console/mod.ts";

test("the script holds nothing of Node's or of zod, though it imports from the model", async () => {
  const script = await consoleResponse("/app.js")!.text();
  expect(script).not.toMatch(/["']node:|ZodError/);
  expect(script.length).toBeLessThan(150_000);
});
