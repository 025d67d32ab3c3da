import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { readInventory, WINDOWS_SCRIPT } from "../../src/inventory/mod.ts";
import { writeFiles } from "../support/fixtures.ts";
import { launch, run } from "../support/program.ts";
import { schemaFaults } from "../support/schemas.ts";

/** Functions go before cmdlets of the same name, so these answer from registry.json. */
const STAND_IN = String.raw`
$registry = Get-Content -Raw registry.json | ConvertFrom-Json -AsHashtable
function Test-Path($Path) { [bool]($registry.Keys | Where-Object { $_.StartsWith("$Path\") }) }
function Get-ChildItem($Path, $ErrorAction) {
  $registry.Keys | Where-Object { $_.StartsWith("$Path\") } | ForEach-Object { $_.Substring($Path.Length + 1).Split('\')[0] } |
    Select-Object -Unique | ForEach-Object { [pscustomobject]@{ PSChildName = $_; PSPath = "$Path\$_" } }
}
function Get-ItemProperty($Path, $LiteralPath) {
  $values = $registry["$Path$LiteralPath"]
  if ($values -is [string]) { throw $values }
  [pscustomobject]$values
}
& ./collect.ps1
`;
const WINDOWS = String.raw`HKLM:\SOFTWARE\Microsoft\Windows NT\CurrentVersion`;
const uninstall = (hive, key) => `${hive}\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\${key}`;

async function collect(registry) {
  const { stdout: script } = await run(["collect", "--script", "windows"]);
  const cwd = writeFiles({ "collect.ps1": script, "stand-in.ps1": STAND_IN, "registry.json": registry });
  const env = { COMPUTERNAME: "PC1", POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
  const { status, stdout, stderr } = await launch(["pwsh", "-NoProfile", "-File", "stand-in.ps1"], { cwd, env })
    .finished;
  expect([status, stderr]).toEqual([0, ""]);
  expect(WINDOWS_SCRIPT + stdout).toMatch(/^[\n -~]*$/);
  expect(schemaFaults("cyclonedx-1.6/bom-1.6.schema.json", JSON.parse(stdout))).toEqual([]);
  // As ">" saves it in Windows PowerShell.
  return await readInventory(Buffer.from(`\ufeff${stdout}`, "utf16le"));
}

const rows = ({ packages }) => packages.map(({ listed: { vendor, product, version } }) => [vendor, product, version]);

test("the script lists the build and the programs of the machine and its users", async () => {
  const inventory = await collect({
    [WINDOWS]: {
      ProductName: "Windows 10 Pro",
      CurrentVersion: "6.3",
      CurrentMajorVersionNumber: 10,
      CurrentMinorVersionNumber: 0,
      CurrentBuildNumber: "22631",
      UBR: 4037,
    },
    [uninstall("HKLM:\\SOFTWARE", "7-Zip")]: {
      DisplayName: "7-Zip 22.01 (x64)",
      DisplayVersion: "22.01\0\0",
      Publisher: "Igor Pavlov",
    },
    [uninstall("HKLM:\\SOFTWARE", "KB1")]: { DisplayName: "Update", ParentKeyName: "7-Zip" },
    [uninstall("HKLM:\\SOFTWARE", "Empty")]: {},
    [uninstall("HKLM:\\SOFTWARE", "Odd")]: "Specified cast is not valid.",
    [uninstall("HKLM:\\SOFTWARE\\WOW6432Node", "[x]")]: { DisplayName: 'Büro "Ü" 😀' },
    [uninstall("Registry::HKEY_USERS\\S-1-5-21-1\\SOFTWARE", "Zoom")]: {
      DisplayName: "Zoom",
      DisplayVersion: "5.1",
      Publisher: "Zoom",
    },
  });
  expect(rows(inventory)).toEqual([
    ["Microsoft", "Microsoft Windows 11 Pro", "10.0.22631.4037"],
    ["Igor Pavlov", "7-Zip 22.01 (x64)", "22.01"],
    ["", 'Büro "Ü" 😀', undefined],
    ["Zoom", "Zoom", "5.1"],
  ]);
  expect(inventory.packages.map(({ hosts }) => hosts)).toEqual(Array(4).fill(["PC1"]));
  expect(inventory.unread).toEqual([{
    location: uninstall("HKLM:\\SOFTWARE", "Odd"),
    problem: "Specified cast is not valid.",
  }]);
});

test("an older server with no programs is still a list", async () => {
  const values = { ProductName: "Windows Server 2012 R2 Standard", CurrentVersion: "6.3", CurrentBuildNumber: "9600" };
  expect(rows(await collect({ [WINDOWS]: values }))).toEqual([[
    "Microsoft",
    "Microsoft Windows Server 2012 R2 Standard",
    "6.3.9600",
  ]]);
});
