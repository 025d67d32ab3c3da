/** Microsoft lists a product once for each architecture and update line. Here those become one product. */
import { microsoftName, WINDOWS_BUILDS } from "../../naming/mod.ts";

export interface Product {
  name: string;
  /** Which rules its builds follow. */
  family: "windows" | "exchange" | "sql" | "visual studio" | "edge" | "dotnet" | "other";
  /** What sets this listing apart: `Server Core`, `Extended Stable`, or a platform such as `ARM64` and `Linux`. */
  variant?: string;
}

export const SERVER_CORE = "Server Core";
export const EXTENDED_STABLE = "Extended Stable";

/** Packages of Microsoft's Linux, which has other version numbers and its own ids. */
const LINUX_PACKAGE = /\b(?:CBL.Mariner|Azure Linux)\b|^(?:azl|cbl|cm)\d /i;
const WINDOWS =
  /^Windows (?:(?:Vista|7|8|8\.1|RT 8\.1|1\d)(?: Version \w{4})?|Server (?:Version \w{4}|20\d\d(?: R2| \d\dH\d)?))$/;

const FAMILIES: [pattern: RegExp, family: Product["family"]][] = [
  [/^(Exchange Server (?:20\d\d|Subscription Edition))(?: RTM| (?:Cumulative Update |CU ?)\d+)?$/i, "exchange"],
  [/^(SQL Server 20\d\d(?: R2)?)(?: \((?:GDR|QFE|CU ?\d*)\)| Azure Connect Feature Pack)?$/i, "sql"],
  [/^(Visual Studio 20\d\d) version \d/i, "visual studio"],
  [/^(Edge) \(Chromium-based\)(?: Extended Stable)?$/i, "edge"],
  [/^((?:(?:ASP)?\.NET(?: Core)?|PowerShell) \d+\.\d)(?: installed on .*)?$/i, "dotnet"],
];

/** The products that one listing stands for: none for a Linux package, and several for `.NET Framework 3.5 AND 4.8`. */
export function productsOf(listing: string): Product[] {
  if (LINUX_PACKAGE.test(listing)) return [];
  const name = microsoftName(listing);
  const windows = name.replace(/( Edition)? \(Server Core installation\)| - extra$/i, "").replace("version", "Version")
    .replace(/^Windows 10$/, WINDOWS_BUILDS.get(10240)!.client!);
  if (WINDOWS.test(windows)) {
    const variant = /Server Core/i.test(name) ? SERVER_CORE : /ARM(?:64)?|32-bit|Itanium/.exec(listing)?.[0];
    return [{ name: windows, family: "windows", variant }];
  }
  for (const [pattern, family] of FAMILIES) {
    const short = pattern.exec(name)?.[1];
    const variant = name.endsWith(EXTENDED_STABLE) ? EXTENDED_STABLE : / installed on (.*)/.exec(name)?.[1];
    if (short) return [{ name: short.replace(/^\.NET Core/, ".NET"), family, variant }];
  }
  const frameworks = /^\.NET Framework (.*?)(?: on .*)?$/.exec(name)?.[1];
  if (frameworks) {
    // Some of the builds that are filed under 4.8.1 are those of 4.8.
    const releases = (frameworks.match(/4\.[678](?:\.\d)?/g) ?? []).flatMap((each) =>
      each < "4.8" ? "4.7" : [each, "4.8"]
    );
    return [...new Set(releases)].map((release) => ({ name: `.NET Framework ${release}`, family: "other" }));
  }
  return [{ name, family: "other" }];
}
