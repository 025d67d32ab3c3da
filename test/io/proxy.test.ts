import fc from "fast-check";
import { expect, test } from "vitest";
import { proxyFor } from "../../src/io/proxy.ts";

test.each([
  ["https://a.test/", { HTTPS_PROXY: "http://p:1" }, "http://p:1/"],
  ["https://a.test/", { https_proxy: "http://low:1", HTTPS_PROXY: "http://p:1" }, "http://low:1/"],
  ["https://a.test/", { HTTPS_PROXY: "p:3128" }, "http://p:3128/"],
  ["https://a.test/", { HTTP_PROXY: "http://p:1" }, undefined],
  ["http://a.test/", { HTTP_PROXY: "http://p:1", HTTPS_PROXY: "http://q:1" }, "http://p:1/"],
  ["http://a.test/", { HTTP_PROXY: "", ALL_PROXY: "https://p:1" }, "https://p:1/"],
  ["http://a.test/", {}, undefined],
])("the proxy for %s with %j is %s", (url, environment, expected) => {
  expect(proxyFor(new URL(url), environment)?.href).toBe(expected);
});

test.each([
  ["*", "https://a.test", true],
  ["a.test", "https://a.test", true],
  ["A.test", "https://b.a.test", true],
  [".a.test", "https://a.test", true],
  ["*.a.test", "https://b.a.test", true],
  ["a.test", "https://nota.test", false],
  ["x.test, a.test", "https://a.test", true],
  ["a.test:443", "https://a.test", true],
  ["a.test:8443", "https://a.test", false],
  ["10.0.0.0/8", "https://10.2.3.4", true],
  ["10.0.0.0/8", "https://11.2.3.4", false],
  ["10.2.3.4", "https://10.2.3.4:8443", true],
  ["3.4", "https://10.2.3.4", false],
  ["::1", "https://[::1]", true],
  ["[::1]:443", "https://[0::1]", true],
  ["fd00::/8", "https://[fd12::1]", true],
  ["fd00::/8", "https://10.2.3.4", false],
  [",", "https://a.test.", false],
])("NO_PROXY=%s exempts %s: %s", (rule, url, exempt) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: "p:1", NO_PROXY: rule }) === undefined).toBe(exempt);
});

test.each(["socks5://me:hunter2@p:1", "http://me:hunter2@p:port"])("%s is refused without its password", (value) => {
  expect(() => proxyFor(new URL("https://a.test"), { HTTPS_PROXY: value })).toThrow(
    /^HTTPS_PROXY is not (?!.*hunter2)/,
  );
});

test("no NO_PROXY value crashes", () => {
  const rules = fc.string({ unit: fc.constantFrom(..."0189af.:/[]*%, ") });
  fc.assert(
    fc.property(rules, fc.constantFrom("a.test", "10.0.0.1", "[::1]"), (NO_PROXY, host) => {
      expect([undefined, "p:1"]).toContain(
        proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: "p:1", NO_PROXY })?.host,
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});
