import fc from "fast-check";
import { expect, test } from "vitest";
import { isFirefoxEsr, schemeOfProduct } from "../../src/versions/mod.ts";

/** Each line is in order, and `=` joins the spellings of one version. */
const ORDERS = [
  ["paloaltonetworks:pan-os", "10.2.9 < 10.2.9-h1 = 10.2.9h1 = 10.2.9 H1 = 10.2.9-hotfix1 < 10.2.9-h19 < 10.2.10"],
  [
    "Juniper Networks:Junos OS",
    "21.4 < 21.4R3 = 21.4R3.15 < 21.4R3-S5 = 21.4R3-S5.4 = 21.4_r3-s5 < 21.4R3-S10 < 22.1R1",
  ],
  ["juniper:junos_os_evolved", "22.2R3-S1-EVO = 22.2R3-S1.9-EVO < 22.2R3-S2"],
  ["cisco:adaptive_security_appliance", "9.12(4) < 9.12(4)2 = 9.12.4.2 = 9.12(4.2) < 9.12(4)13"],
  ["cisco:ios", "15.2(4) < 15.2(4)M3 = 15.2 (4) M3 = Version 15.2(4)M3, RELEASE SOFTWARE (fc2) < 15.2(4)M11"],
  ["cisco:ios_xe", "17.9.4 < 17.09.04a = Cupertino-17.9.4a < 17.9.4a1 < 17.9.5"],
  [
    "citrix:netscaler_gateway",
    "13.1 < 13.1-48.47 = 13.1 build 48.47 = NS13.1: Build 48.47.nc < 13.1-49.13 < 14.1-4.42",
  ],
  ["ivanti:connect_secure", "9.1R18.4 < 22.7R2 < 22.7R2.5 = 22.7 R2.5 = 22.7R2.5 (build 3793) = 22.7_r2.5 < 22.7R2.10"],
  ["fortinet:fortios", "7.0.13 = 7.0.13 build0566 = v7.0.13,build0566,231024 (GA.M) = 7.0.13.M < 7.0.14"],
  ["vmware:esxi", "7.0 < 7.0_b < 7.0 U3 = 7.0.3 = 7.0_update_3 < 7.0 Update 3q = ESXi70U3sq-23794019 < 7.0U3s < 8.0"],
  ["oracle:jre", "1.8.0 < 8u381 = 1.8.0_381-b09 = 8.0.3810.9 = 8 Update 381 < 8.0.391 < 17.0.8 = jdk-17.0.8+7"],
  [
    "microsoft:exchange_server",
    "2016 CU23 < 2019 CU8 = 2019_cumulative_update_8 < 15.2.792.10 = 15.02.0792.010 < 2019 CU9",
  ],
  ["microsoft:windows_server_2019", "17763.2000 = 10.0.17763.2000 < 10.0.17763.2029"],
  ["jetbrains:intellij_idea", "223.8617.56 = 2022.3 < 2023.3.3 < IU-242.20224.300"],
  ["mariadb:mariadb", "5.5.50 < 10.1.14 = 5.5.5-10.1.14-MariaDB = 10.1.14-MariaDB-log"],
  ["adobe:coldfusion", "2021 < 2021_update6 = 2021,0,06,330132 = 2021.6 = 2021u6 < 2021 Update 10 < 2023"],
  ["f5:big-ip", "15.1.2 = BIGIP-15.1.2-0.0.9 = 15.1.2 Build 0.0.9 Final < 15.1.2.1"],
  ["zimbra:collaboration", "8.8.15 = 8.8.15_GA_3869 < 8.8.15_p30 = 8.8.15_GA_3869.RHEL7_64 FOSS, Patch 8.8.15_P30"],
  ["adobe:acrobat", "2020 < 20.005.30539 = 2020.005.30539 < 23.003.20215"],
  ["acme:any", "7.4.3 (beta 2) < 7.4.3 = 7.4.3 (x64) = Version 7.4.3 64-bit = 7.4.3 (9638) = 7, 4, 3, 0 < 7.4.3 (SP1)"],
];

const schemeOf = (name: string) => schemeOfProduct(...name.split(":") as [string, string]);

test.each(ORDERS)("%s: %s", (name, line) => {
  const scheme = schemeOf(name);
  const versions = line.split(" < ").flatMap((same, rank) => same.split(" = ").map((text) => ({ text, rank })));
  expect(versions.filter(({ text }) => scheme.parse(text) === undefined)).toEqual([]);
  for (const a of versions) {
    for (const b of versions) {
      const order = scheme.compare(scheme.parse(a.text), scheme.parse(b.text));
      expect(order, `${a.text} against ${b.text}`).toBe(Math.sign(a.rank - b.rank));
    }
  }
});

test("any text is read or refused, and what is read has parts", () => {
  const pieces = fc.constantFrom("1", "15", "2019", ".", "-", " ", "(", ")", "R", "U", "h", "build", ",", "a", "_");
  const texts = fc.array(pieces, { maxLength: 12 }).map((list) => list.join(""));
  fc.assert(
    fc.property(fc.constantFrom(...ORDERS), texts, ([name], text) => {
      const scheme = schemeOf(name);
      return scheme.parse(text) === undefined || scheme.parts(text).length > 0;
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([["115.16.1esr", true], ["128.0 ESR", true], ["115.16.1", true], ["115.0.3", false], ["50.1.0", false]])(
  "whether Firefox %s is an Extended Support Release is %s",
  (version, expected) => expect(isFirefoxEsr(version)).toBe(expected),
);
