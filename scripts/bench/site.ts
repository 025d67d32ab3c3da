/** The programs and the data that a measurement works on. */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { DENO_RUN } from "../../src/platform/self.ts";
import { bundle, ROOT } from "../lib/bundle.ts";
import { installedPlatform, packExecutable } from "../lib/executable.ts";
import { type CommandLine, type Finished, run, type Server, startServer } from "./processes.ts";
import { type Size, syntheticInputs, writeSynthetic } from "./synthetic.ts";

export const REAL_DATA: string = join(ROOT, "../shared/data");

export const SIZES: Record<string, Size> = {
  tenth: { cves: 40_000, addresses: 100_000 },
  full: { cves: 400_000, addresses: 1_000_000 },
};

/** Redoubt and the baseline on one runtime. */
export interface Programs {
  redoubt: CommandLine;
  baseline: CommandLine;
}

export async function makePrograms(work: string): Promise<Record<"executable" | "deno", Programs>> {
  const entry = "scripts/bench/baseline.ts";
  await packExecutable(join(work, "redoubt"), installedPlatform());
  await packExecutable(join(work, "baseline"), installedPlatform(), entry);
  const onDeno = async (name: string, entry?: string): Promise<CommandLine> => {
    const { script } = await bundle(join(ROOT, "dist/bench", name), { entry });
    return [process.execPath, ...DENO_RUN, script];
  };
  return {
    executable: { redoubt: [join(work, "redoubt")], baseline: [join(work, "baseline")] },
    deno: { redoubt: await onDeno("redoubt"), baseline: await onDeno("baseline", entry) },
  };
}

export interface Inputs {
  paths: string[];
  args: string[];
  /** The arguments of a second snapshot, with other content. */
  nextArgs: string[];
}

/** The inputs of `real`, `tenth` or `full`. Synthetic ones are kept in `work` for later runs. */
export function inputsOf(set: string, work: string): Inputs {
  if (set === "real") {
    const paths = [join(REAL_DATA, "upstream"), join(REAL_DATA, "threat-ip")];
    return {
      paths,
      args: paths,
      nextArgs: [...paths, join(ROOT, "snapshots/poc_code"), join(ROOT, "snapshots/rules")],
    };
  }
  const dir = join(work, `${set}-sources`);
  if (!existsSync(dir)) {
    writeSynthetic(`${dir}.partial`, SIZES[set]!);
    renameSync(`${dir}.partial`, dir);
  }
  const { paths, args, update } = syntheticInputs(dir);
  return { paths, args, nextArgs: [...args, update] };
}

/** A builder and an appliance in one folder. */
export class Site {
  readonly data: string;
  key = "";

  private constructor(readonly dir: string, readonly programs: Programs) {
    this.data = join(dir, "data");
  }

  /** Starts from nothing, with a trusted signing key and an unlimited Pro key. */
  static async create(dir: string, programs: Programs): Promise<Site> {
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir, { recursive: true });
    const site = new Site(dir, programs);
    await site.redoubt("snapshot", "keygen", "--out", dir);
    await site.redoubt("trust", "add", join(dir, "signing.pub"), "--data", site.data);
    const limits = ["--rate", "unlimited", "--slots", "unlimited"];
    site.key = JSON.parse(
      (await site.redoubt("key", "create", "--plan", "pro", ...limits, "--data", site.data, "--json")).stdout,
    ).key;
    return site;
  }

  /** The site that an earlier run left in `dir`, or else a new one, which `prepare` fills. */
  static async kept(dir: string, programs: Programs, prepare: (site: Site) => Promise<void>): Promise<Site> {
    const keyFile = join(dir, "api-key.txt");
    if (existsSync(keyFile)) return Object.assign(new Site(dir, programs), { key: readFileSync(keyFile, "utf8") });
    const site = await Site.create(dir, programs);
    await prepare(site);
    writeFileSync(keyFile, site.key);
    return site;
  }

  redoubt(...args: string[]): Promise<Finished> {
    return run([...this.programs.redoubt, ...args]);
  }

  snapshot(sequence: number): string {
    return join(this.dir, `main-${sequence}.snapshot.zip`);
  }

  build(sequence: number, args: string[]): Promise<Finished> {
    const out = ["--key", join(this.dir, "signing.key"), "--out", this.snapshot(sequence), "--sequence", `${sequence}`];
    return this.redoubt("snapshot", "build", ...args, ...out);
  }

  /** The peak counts the server too, if one is given. */
  import(sequence: number, server?: Server): Promise<Finished> {
    const args = ["snapshot", "import", this.snapshot(sequence), "--data", this.data];
    return run([...this.programs.redoubt, ...args], { beside: server && [server.pid] });
  }

  rollBack(): Promise<Finished> {
    return this.redoubt("snapshot", "rollback", "--data", this.data);
  }

  databaseMib(): number {
    return statSync(join(this.data, "systems.db")).size / 2 ** 20;
  }

  serve({ redoubt } = this.programs): Promise<Server> {
    return startServer(
      [...redoubt, "serve", "--data", this.data, "--listen", "127.0.0.1:0"],
      join(this.dir, "server.log"),
    );
  }

  request(
    server: Server,
    path: string,
    body?: string,
    method = body === undefined ? "GET" : "POST",
  ): Promise<Response> {
    const headers = {
      Authorization: `Bearer ${this.key}`,
      "Content-Type": "application/json",
      "Accept-Encoding": "identity",
    };
    return fetch(server.url + path, { method, headers, body });
  }

  /** The text of an answer that must be a success. */
  async text(server: Server, path: string, body?: string, method?: string): Promise<string> {
    const response = await this.request(server, path, body, method);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return text;
  }
}
