/**
 * Imports a file and serves it, and dies by SIGKILL just before its Nth change to the disk. The calls are counted from
 * outside, so the product needs no hook.
 */
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import process from "node:process";
import { startAppliance } from "../../src/appliance/mod.ts";
import { importSnapshot, prepareDataDir, runJob } from "../../src/store/mod.ts";

const [dataDir, file, fatalStep] = process.argv.slice(2);
let step = 0;

function count(owner: object, ...names: string[]): void {
  for (const name of names) {
    const real = owner[name];
    owner[name] = function (...args: unknown[]) {
      if (++step === Number(fatalStep)) process.kill(process.pid, "SIGKILL");
      return real.apply(this, args);
    };
  }
}

await prepareDataDir(dataDir);
const handle = await fs.promises.open(file);
count(Object.getPrototypeOf(handle), "writeFile");
await handle.close();
count(fs.promises, "mkdir", "writeFile", "rename", "rm");
count(fs, "writeSync", "writeFileSync", "renameSync");
syncBuiltinESMExports();

await importSnapshot(dataDir, file, { via: "command" });
await (await startAppliance(dataDir, { watch: [], log: () => {}, runJob })).close();
