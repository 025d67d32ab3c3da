import { expect, test, vi } from "vitest";
import { CommandWithVariables } from "../../src/cli/environment.ts";

test.each([
  ["--tls-cert <file>", "REDOUBT_TLS_CERT", { tlsCert: "x" }],
  ["--allow-shrink", "REDOUBT_ALLOW_SHRINK", {}],
  // Set for one command, these would free every slot or change a key's role in another.
  ["--all", "REDOUBT_ALL", {}],
  ["--role <role>", "REDOUBT_ROLE", {}],
])("%s with %s set gives %j", (flags, variable, options) => {
  vi.stubEnv(variable, "x");
  expect(new CommandWithVariables().option(flags).parse([], { from: "user" }).opts()).toEqual(options);
});
