import { expect, test } from "vitest";
import { hostListing } from "../../src/inventory/host.ts";
import { runningKernel } from "../../src/inventory/system/kernel.ts";
import { writeFiles } from "../support/fixtures.ts";
import { DEBIAN, dpkgEntry, jarOf } from "../support/targets.ts";

test.each([
  [
    "5.15.0-91-generic",
    "#101~20.04.1-Ubuntu SMP",
    "ubuntu",
    "pkg:deb/ubuntu/linux-image-5.15.0-91-generic@5.15.0-91.101~20.04.1?distro=ubuntu-1",
  ],
  [
    "6.1.0-18-amd64",
    "#1 SMP Debian 6.1.76-1 (2024-02-01)",
    "alpine",
    "pkg:deb/debian/linux-image-6.1.0-18-amd64@6.1.76-1?distro=debian&upstream=linux",
  ],
  [
    "5.14.0-362.8.1.el9_3.x86_64",
    "#1 SMP",
    "rocky",
    "pkg:rpm/rocky/kernel@5.14.0-362.8.1.el9_3?distro=rocky-1&epoch=0",
  ],
  [
    "5.14.21-150500.55.39-default",
    "#1 SMP",
    "sles",
    "pkg:rpm/sles/kernel-default@5.14.21-150500.55.39.1?distro=sles-1&epoch=0",
  ],
  [
    "6.6.14-0-virt",
    "#1-Alpine SMP",
    "alpine",
    "pkg:apk/alpine/linux-virt@6.6.14-r0?distro=alpine-1&upstream=linux-lts",
  ],
  ["6.8.9-custom", "#1 SMP", "debian", "cpe:2.3:o:linux:linux_kernel:6.8.9:*:*:*:*:*:*:*"],
])("the kernel %s (%s) on %s is %s", (release, version, name, expected) => {
  const { purl, cpe } = runningKernel({ release, version }, { name, version: "1" });
  expect(purl ?? cpe).toBe(expected);
});

test.each([["6.1.76-1", []], ["6.1.69-1", ["6.1.69-1"]]])(
  "a host that runs kernel %s has that, its packages and its installed programs, but no container's",
  async (running, older) => {
    const root = writeFiles({
      "etc/os-release": DEBIAN,
      "var/lib/dpkg/status": dpkgEntry("linux-image-6.1.0-18-amd64", "6.1.76-1"),
      "opt/app/x.jar": jarOf("x", "1"),
      "var/lib/docker/overlay2/y.jar": jarOf("y", "2"),
      "home/z.jar": jarOf("z", "3"),
    });
    const { components } = await hostListing(root, {
      name: "web1",
      release: "6.1.0-18-amd64",
      version: `#1 Debian ${running}`,
    });
    expect(components.map(({ version }) => version)).toEqual(["6.1.76-1", "1", ...older]);
    expect(components.filter(({ locations }) => locations.includes("/proc/version"))).toMatchObject([{
      version: running,
      hosts: ["web1"],
    }]);
  },
);
