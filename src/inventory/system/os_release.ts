import type { OperatingSystem } from "../../model/mod.ts";
import type { TargetFile } from "../extractor.ts";

/** `open` gives a file by its path from the system's root. */
export function operatingSystemOf(open: (path: string) => TargetFile | undefined): OperatingSystem | undefined {
  const text = (open("etc/os-release") ?? open("usr/lib/os-release"))?.text();
  const value = (name: string): string =>
    new RegExp(`^${name}=["']?([^"'\r\n]*)`, "m").exec(text ?? "")?.[1]?.trim() ?? "";
  const name = value("ID");
  // Debian's testing and unstable have no number.
  if (name) return { name, version: value("VERSION_ID") || value("VERSION_CODENAME") };
  // Version 6 of these is older than os-release.
  const [, vendor, version] = /^(CentOS|Red Hat)\D*([\d.]+)/.exec(open("etc/redhat-release")?.text() ?? "") ?? [];
  return version ? { name: vendor === "CentOS" ? "centos" : "rhel", version } : undefined;
}

/** The system that a package database describes. It may lie inside the target, as a chroot does. */
export class SystemRoot {
  /** Its path in the target: `""`, or one that ends in `/`. */
  readonly path: string;
  readonly os?: OperatingSystem;

  /** `usualPath` matches the end of the database's path, from the system's root on. */
  constructor(private readonly database: TargetFile, usualPath: RegExp) {
    this.path = database.path.slice(0, usualPath.exec(database.path)?.index ?? 0).replace(/(?<=.)$/, "/");
    this.os = operatingSystemOf((path) => this.open(path));
  }

  open(path: string): TargetFile | undefined {
    return this.database.beside(`/${this.path}${path}`);
  }
}
