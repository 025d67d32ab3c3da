import fc from "fast-check";
import { expect, test } from "vitest";
import { addressesIn, typedAddress } from "../../src/model/typed_addresses.ts";

const [V4, V6] = ["192.0.2.1", "2001:db8::1"];

test.each([
  ["192[.]0[.]2[.]1", V4],
  ["192(dot)0{.}2 [.] 1", V4],
  ["192.0.2.1:8080,", V4],
  ["192.0.2[.]1[:]443", V4],
  ["hxxps[://]192.0.2[.]1:8443/a.exe", V4],
  ["::ffff:192.0.2.1", V4],
  ["[2001:DB8:0::1]:443", V6],
  ["2001[:]db8[:][:]1", V6],
  ["192.0.2.0/24", undefined],
  ["192.0.2.256", undefined],
  ["192.0.2.1.5", undefined],
  ["192.0.2.1 192.0.2.2", undefined],
  ["access.log", undefined],
])("%j, typed, is %s", (text, address) => expect(typedAddress(text)).toBe(address));

test.each([
  ["Jan 5 12:34:56 gw sshd[7]: Failed password from 192.0.2.1 port 22", [V4]],
  ["MAC=00:11:22:33:44:55:66:77:88:99:aa:bb:08:00 SRC=192.0.2.1 DST=192.0.2.2", [V4, "192.0.2.2"]],
  ["IP 192.0.2.1.51234 > 192.0.2.2.443: Flags [S]", [V4, "192.0.2.2"]],
  ["Deny tcp src outside:192.0.2.1/443 dst inside:2001:db8::1/80", [V4, V6]],
  [`{"peer":"[2001:db8::1]:443","via":"::ffff:192.0.2.1"}`, [V4, V6]],
  ["IP6 2001:db8::1.51234 > 2001:db8::2.443: ok", [V6, "2001:db8::2"]],
  ["from 2001:0db8:0000:0000:0000:0000:0000:0001:443 and [IPv6:2001:db8::2].", [V6, "2001:db8::2"]],
  ["It called hxxp://192.0.2[.]1/x, and then 192.000.002.002.", [V4, "192.0.2.2"]],
  ["192.0.2.1,192.0.2.2-192.0.2.3", [V4, "192.0.2.2", "192.0.2.3"]],
  ["OID 1.3.6.1.4.1.9 in Face::add() of std::vector at 10.0.19045.1234, 999.1.1.1 ::", []],
])("the line %j holds %j", (line, addresses) => expect([...addressesIn(line)]).toEqual(addresses));

test("any address is found between any separators, defanged or not", () => {
  const separator = fc.constantFrom(" ", "\t", '"', ",", ";", "=", "|", "(", ")", "/");
  const address = fc.oneof(fc.ipV4(), fc.ipV6().filter((text) => /\d/.test(text) && !text.includes(".")));
  fc.assert(
    fc.property(address, separator, separator, fc.boolean(), (text, before, after, isDefanged) => {
      const line = `x${before}${isDefanged ? text.replace(/[.:]/g, "[$&]") : text}${after}y`;
      expect([...addressesIn(line)]).toEqual([typedAddress(text)]);
    }),
    { seed: 7, numRuns: 500 },
  );
});
