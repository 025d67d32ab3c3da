import type { Component, OperatingSystem } from "../../model/mod.ts";
import { systemComponent, type SystemPackage } from "./system_package.ts";

/** What `uname -r` and `uname -v` print. */
export interface Uname {
  release: string;
  version: string;
}

/**
 * The running kernel, which after an update with no reboot is none of the installed ones. A distribution's kernel is
 * named as its package, since upstream ranges know nothing of its backports.
 */
export function runningKernel(uname: Uname, os?: OperatingSystem): Component {
  const found = packageOf(uname);
  // A container runs on its host's kernel, which may be another distribution's.
  if (found) {
    return systemComponent(found, found.distro && found.distro !== os?.name ? { name: found.distro, version: "" } : os);
  }
  const version = /^[\d.]*\d/.exec(uname.release)?.[0] ?? uname.release;
  return {
    vendor: "linux",
    product: "linux_kernel",
    version,
    cpe: `cpe:2.3:o:linux:linux_kernel:${version}:*:*:*:*:*:*:*`,
  };
}

function packageOf({ release, version }: Uname): SystemPackage & { distro?: string } | undefined {
  const image = { type: "deb", name: `linux-image-${release}`, qualifiers: {} } as const;
  const debian = /\bDebian (\d\S+)/.exec(version);
  if (debian) return { ...image, version: debian[1]!, qualifiers: { upstream: "linux" }, distro: "debian" };
  const ubuntu = /^#(\S+)-Ubuntu\b/.exec(version);
  if (ubuntu) return { ...image, version: `${release.split("-", 2).join("-")}.${ubuntu[1]}`, distro: "ubuntu" };
  const alpine = /-Alpine\b/.test(version) && /^([\d.]+)-(\d+)-(.+)$/.exec(release);
  if (alpine) {
    const upstream = alpine[3] === "virt" ? "linux-lts" : undefined;
    return {
      type: "apk",
      name: `linux-${alpine[3]}`,
      version: `${alpine[1]}-r${alpine[2]}`,
      qualifiers: { upstream },
      distro: "alpine",
    };
  }
  const rpm = /^(.+-.+\.(?:el|fc|amzn|cm|azl)\d.*?)\.(?:x86_64|aarch64|ppc64le|s390x)\b/.exec(release);
  if (rpm) {
    return {
      type: "rpm",
      name: /uek/.test(release) ? "kernel-uek" : "kernel",
      version: rpm[1]!,
      qualifiers: { epoch: "0" },
    };
  }
  // SUSE leaves the count of rebuilds out, which is nearly always 1.
  const suse = /^([\d.]+-[\d.]+)-(default|azure|rt|64kb)$/.exec(release);
  return suse
    ? { type: "rpm", name: `kernel-${suse[2]}`, version: `${suse[1]}.1`, qualifiers: { epoch: "0" } }
    : undefined;
}
