/** Which of Microsoft's products an installed program is. Inventories name it after its installer. */
import type { Assumption, UncheckedCause } from "../../model/mod.ts";
import { FIRST_CLICK_TO_RUN, frameworkRelease, withoutAsides } from "../../naming/mod.ts";

export interface Program {
  /** As Microsoft's updates name it. */
  names: string[];
  /** As the CVE list and NVD do, where that differs. */
  otherNames?: string[];
  version: string;
  assumption?: Assumption;
  /** The product's other releases, and the names under which NVD and the CVE list file them all. */
  siblings?: string[];
  sharedNames?: string[];
  isClickToRun?: boolean;
}

interface Installed {
  name: string;
  /** The name's groups in the pattern that it fits. */
  groups: (string | undefined)[];
  version: string;
  numbers: number[];
}

/** Undefined where the version is no build of the product, such as `2019 CU8`, which other sources may know. */
type Recogniser = (installed: Installed) => Program | UncheckedCause | undefined;

const EDITIONS =
  "(?: (?:enterprise|standard|developer|express|localdb|web|evaluation|community|professional|core|edition))*";
const EXCHANGE = new RegExp(
  `^exchange(?: server)?(?: 20\\d\\d| subscription edition| se)?${EDITIONS}(?: rtm| (?:cumulative update |cu ?)\\d+)?(?: [a-z]{3}\\d\\d[sh]u(?:v\\d)?| kb\\d+)?$`,
);
const SQL_SERVER = new RegExp(
  `^sql server(?: 20\\d\\d(?: r2)?)?${EDITIONS}(?: rtm| gdr| cu ?\\d+| kb\\d+| azure connect feature pack| database engine(?: services)?)*$`,
);
const SHAREPOINT = new RegExp(
  `^sharepoint${EDITIONS}(?: server| foundation)?${EDITIONS}(?: 20\\d\\d| subscription| se)?${EDITIONS}$`,
);
const OFFICE_PROGRAMS = "word|excel|outlook|powerpoint|access|publisher|onenote|visio|project";
const OFFICE_EDITIONS =
  "(?: (?:professional|pro|plus|standard|home|and|&|business|student|personal|enterprise|proplus|apps|for|mui))*";

const EXCHANGE_YEARS: Record<string, string> = { "14.3": "2010", "15.0": "2013", "15.1": "2016", "15.2": "2019" };
const FIRST_EXCHANGE_SUBSCRIPTION = 2562;
const SQL_YEARS: Record<number, string> = {
  10: "2008",
  11: "2012",
  12: "2014",
  13: "2016",
  14: "2017",
  15: "2019",
  16: "2022",
  17: "2025",
};
const SHAREPOINT_RELEASES = ["2013", "2016", "2019", "Subscription Edition"];
const STUDIO_YEARS: Record<number, string> = { 15: "2017", 16: "2019", 17: "2022", 18: "2026" };
const FIRST_CHROMIUM_EDGE = 79;

const RECOGNISERS: [RegExp, Recogniser][] = [
  [EXCHANGE, ({ numbers, version }) => {
    const year = numbers.length >= 3 ? EXCHANGE_YEARS[numbers.slice(0, 2).join(".")] : undefined;
    const release = year === "2019" && numbers[2]! >= FIRST_EXCHANGE_SUBSCRIPTION ? "Subscription Edition" : year;
    const siblings = [...Object.values(EXCHANGE_YEARS), "Subscription Edition"].map((each) =>
      `Exchange Server ${each}`
    );
    return release
      ? { names: [`Exchange Server ${release}`], sharedNames: ["Exchange Server"], version, siblings }
      : undefined;
  }],
  [SQL_SERVER, ({ numbers: [first = 0, second = 0, ...rest] }) => {
    // The file version of the engine 16.0.1000.6 is 2022.160.1000.6.
    const [major, minor] = first > 2000 ? [Math.floor(second / 10), first === 2009 ? 50 : 0] : [first, second];
    if (!SQL_YEARS[major] || rest.length === 0) return undefined;
    // Setup puts the service pack in the second number: 13.3.6300.2 is the engine's 13.0.6300.2.
    const isR2 = major === 10 && minor >= 50;
    return {
      names: [`SQL Server ${SQL_YEARS[major]}${isR2 ? " R2" : ""}`],
      version: [major, isR2 ? 50 : 0, ...rest].join("."),
      siblings: Object.values(SQL_YEARS).map((year) => `SQL Server ${year}`),
      sharedNames: ["SQL Server"],
    };
  }],
  [SHAREPOINT, ({ numbers, version }) => {
    const [major, , build] = numbers;
    if (build === undefined || (major !== 15 && major !== 16)) return undefined;
    const siblings = SHAREPOINT_RELEASES.map((release) => `SharePoint Server ${release}`);
    const name = siblings[major === 15 ? 0 : build < 10_000 ? 1 : build < 14_000 ? 2 : 3]!;
    const names = major === 15 ? [name, "SharePoint Foundation 2013"] : [name];
    return { names, version, siblings, sharedNames: ["SharePoint Server", "SharePoint Enterprise Server"] };
  }],
  [
    /^edge(?: chromium(?:-based)?| webview2 runtime|(?: extended)? stable| for business| browser)?$/,
    ({ numbers, version }) =>
      numbers[0]! >= FIRST_CHROMIUM_EDGE ? { names: ["Edge"], otherNames: ["Edge Chromium"], version } : undefined,
  ],
  [
    new RegExp(`^visual studio${EDITIONS}(?: build tools)?(?: 20\\d\\d)?${EDITIONS}(?: version [\\d.]+)?$`),
    ({ numbers, version }) => {
      const year = numbers.length >= 3 ? STUDIO_YEARS[numbers[0]!] : undefined;
      return year ? { names: [`Visual Studio ${year}`], version } : undefined;
    },
  ],
  [/^\.net(?: core)? sdk\b/, () => ({ reason: "version_not_comparable", code: "sdk_version" })],
  [/^\.net framework(?: (?:3\.5 and )?4[\d./]*)?(?: on .*)?$/, framework],
  [
    /^(?:(asp\.net core)|(powershell)|\.net(?: core)?|windows desktop)(?: runtime| host)?(?: -)?(?: \d[\d.]*)?(?:-x\d\d|(?: -)? shared framework| - windows server hosting| installed on .*)?$/,
    dotnet,
  ],
  [
    new RegExp(
      `^(?:office|365)?(?:(?:^| )(${OFFICE_PROGRAMS}))?${OFFICE_EDITIONS}(?: (20\\d\\d|365))?${OFFICE_EDITIONS}$`,
    ),
    office,
  ],
];

/** `name` is as `microsoftName` gives it. */
export function programNamed(name: string, version: string): Program | UncheckedCause | undefined {
  const plain = withoutAsides(name).toLowerCase().replace(/ - [a-z]{2}-[a-z]{2}\b/, "").replace(/ +/g, " ").trim();
  const build = buildIn(version);
  if (build === undefined || plain === "") return undefined;
  const numbers = build.split(".").map(Number);
  for (const [pattern, recognise] of RECOGNISERS) {
    const groups = pattern.exec(plain)?.slice(1);
    if (groups) return recognise({ name: plain, groups, version: numbers.join("."), numbers });
  }
  return { names: [...new Set([name.toLowerCase(), plain])], version: build };
}

/** Exchange's shell shows 15.2.1118.7 as `Version 15.2 (Build 1118.7)`. */
function buildIn(version: string): string | undefined {
  const joined = version.replace(/^(?:version )?(\d+\.\d+) \(build (\d+\.\d+)\)$/i, "$1.$2");
  return /^v?(\d+(?:\.\d+){1,3})$/i.exec(withoutAsides(joined).trim())?.[1];
}

/** The runtime's installer has a version of its own, such as 48.83.63169, and the real one in its name. */
function dotnet({ name, groups: [aspNet, powerShell], version }: Installed): Program | undefined {
  const real = (/ (\d+\.\d+\.\d+)\b/.exec(name)?.[1] ?? version).split(".").slice(0, 3);
  const branch = real.slice(0, 2).join(".");
  // An SDK's third number is 100 or more, and Windows PowerShell 5.1 is part of Windows.
  if (real.length < 3 || Number(real[2]) >= 100) return undefined;
  const products = powerShell ? ["PowerShell"] : aspNet ? ["ASP.NET Core", ".NET"] : [".NET"];
  const names = products.map((product) => `${product} ${branch}`);
  const siblings = [-2, -1, 1, 2, 3].flatMap((step) =>
    products.map((product) => `${product} ${Number(real[0]) + step}.0`)
  );
  return { names, otherNames: [...names, products[0]!], version: real.join("."), siblings };
}

/** The registry's version, such as 4.8.03761, stays the same through every update. The files' version has four numbers. */
function framework({ numbers, version }: Installed): Program | UncheckedCause {
  const release = numbers.length === 4 ? frameworkRelease(numbers) : undefined;
  return release ? { names: [release], version } : { reason: "version_not_comparable", code: "framework_version" };
}

function office({ groups: [program, year], numbers, version }: Installed): Program | undefined {
  const [major, , build] = numbers;
  if (build === undefined || (major !== 15 && major !== 16)) return undefined;
  if (major === 16 && build >= FIRST_CLICK_TO_RUN) {
    return {
      names: [year === undefined || year === "365" || year === "2016" ? "365 Apps" : `Office ${year}`],
      version,
      isClickToRun: true,
    };
  }
  const programs = program ? [program] : OFFICE_PROGRAMS.split("|").slice(0, -2);
  const names = ["Office", ...programs].map((each) => `${each} ${major === 15 ? 2013 : 2016}`);
  return { names, otherNames: names.slice(0, 1), version, assumption: { code: "office_files" } };
}
