/** The form in which Microsoft's name for a product meets an inventory's. */
import { vendorNameKey } from "./product_names.ts";

const ARCHITECTURE =
  /\s(?:for\s)?\(?(?:(?:32|64)[- ]bit|x64|x86|arm64|arm(?= systems)|itanium)(?:-based)?(?:\s(?:systems|editions?))?\)?(?=\s|$)/gi;

/** Words that only some of Microsoft's names for a product have. */
const NEEDLESS =
  /(?<=^SharePoint) Enterprise|(?<=^Office) LTSC|(?<=^365 Apps) for Enterprise|(?<=SQL Server) on Windows$/i;

/** Short forms that people type. */
const SHORT_FORMS: [RegExp, string][] = [
  [/^ms ?sql(?: server)?\b/i, "SQL Server"],
  [/^(?:win(?:dows)? ?(?:server|srv)|server(?= 20\d\d)) ?(?=\d)/i, "Windows Server "],
  [/^win(?:dows)? ?(?=(?:7|8|1\d|xp)\b)/i, "Windows "],
  [/^(?:dotnet\b|microsoft\.netcore\.app$|microsoft\.windowsdesktop\.app$)/i, ".NET"],
  [/^microsoft\.aspnetcore\.app$/i, "ASP.NET Core"],
];

/** Without the vendor, marks, architecture and service pack, none of which changes which update fixes a product. */
export function microsoftName(name: string): string {
  const plain = name.replace(/\((?:r|tm)\)|[®™]/gi, "").replace(/[\s_,]+/g, " ").trim().replace(
    /^(?:microsoft|ms) /i,
    "",
  );
  return SHORT_FORMS.reduce((text, [short, full]) => text.replace(short, full), plain).replace(ARCHITECTURE, "")
    .replace(/ (?:service pack |sp)\d\b/i, "").replace(NEEDLESS, "");
}

/** Whether a product is Microsoft's, by its vendor or, where that is left out, by its name. */
export function isMicrosofts(vendor: string, product: string): boolean {
  const key = vendorNameKey(vendor);
  return key === "microsoft" || key === "ms" || /^microsoft\W/i.test(product) ||
    (["", "unknown", "windows", "os"].includes(key) && /^windows\b/i.test(product));
}

/** Office 16 from an MSI stays below this third number. Click-to-Run counts on from it. */
export const FIRST_CLICK_TO_RUN = 6000;

/** The release of .NET Framework whose files have this version. Every release from 4.6 to 4.7.2 has those of 4.7. */
export function frameworkRelease([major, minor = 0, third = 0]: number[]): string | undefined {
  if (major !== 4 || minor < 6 || third < 1000 || third >= 10_000) return undefined;
  return `.NET Framework ${minor < 8 ? "4.7" : third < 9000 ? "4.8" : "4.8.1"}`;
}
