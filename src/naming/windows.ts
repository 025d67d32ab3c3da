/** Windows releases, under Microsoft's names for them. One build can be a client and a server, each with its own fixes. */

export interface WindowsBuild {
  client?: string;
  server?: string;
}

const ten = (release: string): string => `Windows 10 Version ${release}`;
const eleven = (release: string): string => `Windows 11 Version ${release}`;
const server = (release: string): string => `Windows Server ${release}`;

/** By the third number of the version. A snapshot adds those that came out after this table was written. */
export const WINDOWS_BUILDS: ReadonlyMap<number, WindowsBuild> = new Map<number, WindowsBuild>([
  [6002, { client: "Windows Vista", server: server("2008") }],
  [6003, { server: server("2008") }],
  [7601, { client: "Windows 7", server: server("2008 R2") }],
  [9200, { client: "Windows 8", server: server("2012") }],
  [9600, { client: "Windows 8.1", server: server("2012 R2") }],
  [10240, { client: ten("1507") }],
  [10586, { client: ten("1511") }],
  [14393, { client: ten("1607"), server: server("2016") }],
  [15063, { client: ten("1703") }],
  [16299, { client: ten("1709"), server: server("Version 1709") }],
  [17134, { client: ten("1803"), server: server("Version 1803") }],
  [17763, { client: ten("1809"), server: server("2019") }],
  [18362, { client: ten("1903"), server: server("Version 1903") }],
  [18363, { client: ten("1909"), server: server("Version 1909") }],
  [19041, { client: ten("2004"), server: server("Version 2004") }],
  [19042, { client: ten("20H2"), server: server("Version 20H2") }],
  [19043, { client: ten("21H1") }],
  [19044, { client: ten("21H2") }],
  [19045, { client: ten("22H2") }],
  [20348, { server: server("2022") }],
  [22000, { client: eleven("21H2") }],
  [22621, { client: eleven("22H2") }],
  [22631, { client: eleven("23H2") }],
  [25398, { server: server("2022 23H2") }],
  [26100, { client: eleven("24H2"), server: server("2025") }],
  [26200, { client: eleven("25H2") }],
  [28000, { client: eleven("26H1") }],
]);

/** The name of the alias under which a snapshot lists the releases of a build that the table lacks. */
export function windowsBuildAlias(build: number): string {
  return `Windows build ${build}`;
}

/** Server Core lacks some of the full installation's flaws, so it is a product of its own. */
export function serverCore(release: string): string {
  return `${release} Server Core`;
}

const NAME = /^(?:windows(?: (?:nt|rt|xp|vista|embedded|7|8|8\.1|1\d|(?:storage )?server)\b.*)?|hyper-v server\b.*)$/i;
/** Programs that are named after the system that they are for, and often numbered like it. */
const PROGRAM =
  /\b(?:sdk|adk|hlk|wdk|kit|assistant|tools?|upgrade|updates?|services|agent|client|connector|app|add-?on|drivers?|pack|manager|backup)\b/i;
const BUILD = /^(?:v?((?:5|6|10)\.\d)\.)?(\d{4,5})(?:\.(\d+))?$/i;

/** An installed Windows, as far as its name and version tell. */
export interface InstalledWindows {
  /** Undefined where the name does not say. */
  role?: keyof WindowsBuild;
  /** The third number of its version, which names the release. */
  build?: number;
  /** All four numbers. The fourth, the revision, shows which updates it has. */
  version?: string;
}

/** Undefined unless `name`, as {@link microsoftName} gives it, is the operating system's. */
export function installedWindows(name: string, version: string): InstalledWindows | undefined {
  if (!NAME.test(name) || PROGRAM.test(name)) return undefined;
  const role = /\bserver\b/i.test(name) ? "server" : /^windows(?: nt)?$/i.test(name) ? undefined : "client";
  // ver shows `Microsoft Windows [Version 10.0.19045.2846]`, winver `22H2 (OS Build 19045.2846)`, and systeminfo
  // `10.0.19045 N/A Build 19045`.
  const text = /(?:build|version|^) ?((?:\d+\.\d\.)?\d{4,5}\.\d+)/i.exec(version)?.[1] ??
    version.trim().split(/\s/)[0]!;
  const [, start, digits, revision] = BUILD.exec(text) ?? [];
  const build = Number(digits);
  if (!digits || (!start && build < 2600)) return { role };
  // .NET and PowerShell write 0 where they do not know the revision.
  if (!Number(revision)) return { role, build };
  const kernel = start ??
    (build >= 10240 ? "10.0" : build >= 9600 ? "6.3" : build >= 9200 ? "6.2" : build >= 7600 ? "6.1" : "6.0");
  return { role, build, version: `${kernel}.${build}.${revision}` };
}
