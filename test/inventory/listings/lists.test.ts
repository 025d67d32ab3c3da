import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { expectReadOrRefused } from "../fuzz.ts";
import { purlsOf, read } from "../support.ts";

const LISTS = [
  [
    "rpm -qa",
    "[root@a ~]# rpm -qa\nperl-Pod-Usage-2.01-4.el9.noarch\ngpg-pubkey-0a1b-5f00\nsudo-1.9.5p2-9.el9_3.1.x86_64\n",
    [
      "rpm/perl-Pod-Usage@2.01-4.el9",
      "rpm/sudo@1.9.5p2-9.el9_3.1",
    ],
  ],
  [
    "yum list",
    "Loaded plugins: x\nInstalled Packages\nNetworkManager-config-server.noarch\n      1:1.18.8-2.el7_9   @updates\n" +
    "python3.11.x86_64  3.11.2-2.el9\n       installed\nAvailable Packages\nzsh.x86_64  5.0-1.el7  base\n",
    ["rpm/NetworkManager-config-server@1:1.18.8-2.el7_9", "rpm/python3.11@3.11.2-2.el9"],
  ],
  ["dnf 5", "Installed packages\nbash.x86_64 5.2-1.fc41 anaconda\n", ["rpm/bash@5.2-1.fc41"]],
  [
    "dnf in German",
    "Installierte Pakete\nbash.x86_64 5.2-1.fc39 @anaconda\nVerfügbare Pakete\nzsh.x86_64 5-1.fc39 fedora\n",
    [
      "rpm/bash@5.2-1.fc39",
    ],
  ],
  [
    "apk list",
    "WARNING: opening x\nlibssl3-3.1.7-r0 x86_64 {openssl} (MIT) [installed]\nzsh-5.9-r2 x86_64 {zsh} (MIT)\n" +
    "musl-1.2.5-r1 x86_64 {musl} (MIT) [upgradable from: musl-1.2.4-r0]\n",
    ["apk/libssl3@3.1.7-r0", "apk/musl@1.2.4-r0"],
  ],
  ["apk info -v", "py3-yaml-6.0_p1-r3\n", ["apk/py3-yaml@6.0_p1-r3"]],
  [
    "apt list",
    "\nWARNING: apt does not have a stable CLI interface.\n\nListing...\ncurl/stable,now 7.88.1-10 amd64 [installed,upgradable to: 8-1]\n" +
    "old/now 1-1 all [residual-config]\nzsh/stable 5.9-4 amd64\ngit/stable 1:2.39-2 amd64 [upgradable from: 1:2.39-1]\n",
    ["deb/curl@7.88.1-10", "deb/git@1:2.39-1"],
  ],
  [
    "pip list",
    "Package  Version Editable project location\n-------- ------- ----\nPy_YAML  6.0     /src\n\n[notice] A new pip\n",
    [
      "pypi/py-yaml@6.0",
    ],
  ],
  ["an old pip list", "attrs\u00a0(17.4.0)\nmine (0.1, /src)\n", ["pypi/attrs@17.4.0", "pypi/mine@0.1"]],
  ["pip list --format json", '[{"name": "pip", "version": "24.0"}]', ["pypi/pip@24.0"]],
  [
    "wp plugin list",
    "+----+\n| name | status | update | version |\n+----+\n| akismet | active | none | 5.1 |\n+----+\n",
    ["wordpress-plugin/akismet@5.1"],
  ],
  ["wp theme list", "name\tstatus\tupdate\tversion\tupdate_version\nastra\tparent\tavailable\t4.1\t4.2\n", [
    "wordpress-theme/astra@4.1",
  ]],
  ["wp plugin list --format=json", '[{"name":"a","status":"active","update":"none","version":"1.0"}]', [
    "wordpress-plugin/a@1.0",
  ]],
];

test.each(LISTS)("what %s prints is read, also as PowerShell saves it", async (_, text, purls) => {
  expect(await purlsOf(text)).toEqual(purls);
  expect(await purlsOf(Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"))).toEqual(purls);
});

const WINGET = [
  "   - \r   \\ \rName               ID                Version    Verfügbar Quelle",
  "-".repeat(64),
  "Mozilla Firefox    Mozilla.Firefox   128.0.3    130.0     winget",
  "Remote Desktop Se??? {24146932-39EF-4??? 1.0.2208",
  "微信               Tencent.WeChat    3.9.1.234…",
  "Old Tool           Old Tool          < 3.1",
].join("\r\n");

test("winget's columns are found despite ellipses and wide letters, and a cut or unknown version is not used", async () => {
  expect(await read(WINGET)).toEqual({
    components: [
      { vendor: "Mozilla", product: "Mozilla Firefox", version: "128.0.3" },
      { vendor: "", product: "Remote Desktop Se…", version: "1.0.2208" },
      { vendor: "Tencent", product: "微信" },
      { vendor: "", product: "Old Tool" },
    ],
    warnings: [expect.stringContaining("cut short")],
  });
});

test.each([
  "a-1-1.el9.noarch\nerror: rpmdb: damaged header",
  "a.noarch 1-1.el9 @System\nb.noarch",
  "a-1-r0\nERROR: unable to read",
  "a (1.0)\nTraceback (most recent call last):",
  `${WINGET.split("\r\n", 2).join("\n").replace(/.*\r/, "")}\nA name that is too long for it  Id  1.0`,
])("a line that is no package stops the reading of %j", async (text) => {
  await expect(read(text)).rejects.toThrow(/Line \d, .* Make the list with/);
});

test("a damaged list is read or refused", () =>
  expectReadOrRefused([...LISTS.map(([, text]) => ["", text]), ["", WINGET]]));
