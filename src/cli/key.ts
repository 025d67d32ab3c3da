import { readFile } from "node:fs/promises";
import process from "node:process";
import { buffer } from "node:stream/consumers";
import { type Command, InvalidArgumentError, Option } from "commander";
import * as access from "../access/mod.ts";
import { messageOf, RedoubtError, table } from "../base/mod.ts";
import { decodeText } from "../io/mod.ts";
import { type Limit, PLAN_NAMES, type PlanName, ROLES } from "../model/mod.ts";
import { audit, prepareDataDir, requireDataDir } from "../store/mod.ts";
import { dataOption, jsonOption, parseDuration, report, warn } from "./common.ts";
import { writeOutputFile } from "./output.ts";

interface Flags {
  data: string;
  json?: boolean;
}

const WHICH = ["<key>", "the key's id or name"] as const;
const MAY_CREATE_DATA_DIR = ["create", "import"];
const DEFAULT_OVERLAP = "24h";

export function addKey(parent: Command): void {
  const key = parent.command("key").description("manage API keys")
    .hook("preAction", (_, command) => {
      const open = MAY_CREATE_DATA_DIR.includes(command.name()) ? prepareDataDir : requireDataDir;
      return open(command.opts<Flags>().data);
    });
  const command = (name: string, description: string): Command =>
    key.command(name).description(description).addOption(dataOption()).addOption(jsonOption());
  const fromStdin = ["--from-stdin", "take a key that clients already hold from standard input"] as const;

  addSettings(command("create", "make a key and print it, once"), planOption().makeOptionMandatory())
    .option(...fromStdin).action(create);
  command("list", "show every key with its limits and usage").action(list);
  addSettings(command("update", "change a key's plan, name, role or limits").argument(...WHICH), planOption()).action(
    update,
  );
  command("rotate", "replace a key's text, keeping its credits and slots").argument(...WHICH)
    .addOption(
      new Option("--overlap <duration>", "how long the old text still works; 0 ends it now")
        .argParser(parseDuration).default(parseDuration(DEFAULT_OVERLAP), DEFAULT_OVERLAP),
    )
    .option(...fromStdin).action(rotate);
  command("revoke", "end a key for good").argument(...WHICH).action(revoke);
  command("slots", "show the systems that hold a key's scan slots").argument(...WHICH).action(slots);
  command("free-slot", "free one of a key's scan slots, or all").argument(...WHICH)
    .argument("[fingerprint]", `as "key slots" shows it`).option("--all", "free every slot").action(freeSlot);
  command("export", "write every key and revocation as hashes, for another replica")
    .option("--out <file>", "the file to write, in place of standard output").action(exportAll);
  command("import", "merge another replica's export; a revocation always wins")
    .argument("<file>", "the export, or - for standard input").action(importAll);
}

function planOption(): Option {
  return new Option("--plan <plan>", "what the key may do").choices(PLAN_NAMES);
}

function addSettings(command: Command, plan: Option): Command {
  return command.addOption(plan)
    .option("--name <name>", "a label for people")
    .addOption(new Option("--role <role>", "what it may do with kept systems").choices([...ROLES, "none"]))
    .option("--credits <n|unlimited>", "the balance from now on (payg starts with 1000)", limitParser(0))
    .option("--monthly-cap <n|unlimited>", "the most credits spent in a UTC calendar month", limitParser(0))
    .option("--slots <n|unlimited>", "how many systems may scan", limitParser(0))
    .option("--rate <n|unlimited>", "requests a second, with bursts of ten times that (100 at first)", limitParser(1));
}

function limitParser(least: number): (text: string) => Limit {
  return (text) => {
    if (text.toLowerCase() === "unlimited") return "unlimited";
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number of ${least} or more, or "unlimited".`);
  };
}

async function readInput(file: string): Promise<string> {
  try {
    return decodeText(file === "-" ? await buffer(process.stdin) : await readFile(file));
  } catch (cause) {
    throw new RedoubtError("unreadable", `Cannot read "${file}": ${messageOf(cause)}`, { cause });
  }
}

async function heldKey(flags: { fromStdin?: boolean }): Promise<string | undefined> {
  return flags.fromStdin ? (await readInput("-")).trim() : undefined;
}

/** Records a key's settings in the audit log. They are picked by name, so that its text can't come along. */
export function auditKey(dataDir: string, event: string, key: access.KeyInfo): Promise<void> {
  const { id, name, plan, role, credits, monthly_cap, slots, rate, overlap_ends_at } = key;
  return audit(dataDir, event, { id, name, plan, role, credits, monthly_cap, slots, rate, overlap_ends_at });
}

function describe({ plan, role, credits, monthly_cap, slots, rate }: access.KeyInfo): string {
  return `plan ${plan}, credits ${credits}, monthly cap ${monthly_cap}, slots ${slots}, rate ${rate}, role ${
    role ?? "none"
  }`;
}

/** A key that the operator supplied is not echoed. */
function reportIssued(flags: Flags & { fromStdin?: boolean }, { key, ...info }: access.IssuedKey, line: string): void {
  if (flags.fromStdin) report(flags, info, () => [line]);
  else report(flags, { ...info, key }, () => [line, "", `  ${key}`, "", "Keep it now: only its hash is stored."]);
}

async function create(flags: Flags & access.KeySettings & { plan: PlanName; fromStdin?: boolean }): Promise<void> {
  const show = (key: access.IssuedKey): void => reportIssued(flags, key, `Created ${key.id}: ${describe(key)}.`);
  const key = await access.createKey(flags.data, { ...flags, secret: await heldKey(flags), show });
  await auditKey(flags.data, "key_created", key);
}

async function list(flags: Flags): Promise<void> {
  const keys = await access.listKeys(flags.data);
  report(flags, keys, () =>
    keys.length === 0 ? [`There are no keys. Make one with "redoubt key create".`] : table([
      ["ID", "NAME", "PLAN", "STATUS", "CREDITS", "THIS MONTH", "SLOTS", "RATE", "LAST USED", "ROLE"],
      ...keys.map((key) => [
        key.id,
        key.name,
        key.plan,
        key.overlap_ends_at ? `rotating until ${key.overlap_ends_at}` : key.status,
        key.credits,
        key.monthly_cap === "unlimited" ? key.used_this_month : `${key.used_this_month}/${key.monthly_cap}`,
        key.slots === "unlimited" ? key.slots : `${key.slots_used}/${key.slots}`,
        key.rate,
        key.last_used_at ?? "never",
        key.role ?? "-",
      ]),
    ]));
}

async function update(which: string, flags: Flags & access.KeySettings): Promise<void> {
  const { plan, name, role, credits, monthlyCap, slots, rate } = flags;
  if ([plan, name, role, credits, monthlyCap, slots, rate].every((setting) => setting === undefined)) {
    const message = "Nothing to change. Give --plan, --name, --role, --credits, --monthly-cap, --slots or --rate.";
    throw new RedoubtError("nothing_to_change", message);
  }
  const key = await access.updateKey(flags.data, which, flags);
  await auditKey(flags.data, "key_updated", key);
  report(flags, key, () => [`Updated ${key.id}: ${describe(key)}.`]);
}

async function rotate(which: string, flags: Flags & { overlap: number; fromStdin?: boolean }): Promise<void> {
  const show = (key: access.IssuedKey): void => {
    const old = key.overlap_ends_at ? `works until ${key.overlap_ends_at}` : "no longer works";
    reportIssued(flags, key, `Rotated ${key.id}. The old key ${old}.`);
  };
  const secret = await heldKey(flags);
  const key = await access.rotateKey(flags.data, which, { overlapMs: flags.overlap, secret, show });
  await auditKey(flags.data, "key_rotated", key);
}

async function revoke(which: string, flags: Flags): Promise<void> {
  const key = await access.revokeKey(flags.data, which);
  await auditKey(flags.data, "key_revoked", key);
  report(flags, key, () => [`Revoked ${key.id}.`]);
}

async function slots(which: string, flags: Flags): Promise<void> {
  const { key, slots } = await access.listSlots(flags.data, which);
  const rows = slots.map((slot) => [slot.fingerprint, slot.first_seen, slot.last_seen]);
  report(flags, slots, () => [
    key.slots === "unlimited"
      ? `${key.id} has unlimited slots, so new systems are not recorded.`
      : `${key.id} uses ${slots.length} of ${key.slots} slots.`,
    ...(rows.length > 0 ? table([["FINGERPRINT", "FIRST SCAN", "LAST SCAN"], ...rows]) : []),
  ]);
}

async function freeSlot(
  which: string,
  fingerprint: string | undefined,
  flags: Flags & { all?: boolean },
): Promise<void> {
  if ((fingerprint === undefined) === !flags.all) {
    throw new RedoubtError("invalid_arguments", `Give either a fingerprint from "redoubt key slots" or --all.`);
  }
  const result = await access.freeSlots(flags.data, which, fingerprint);
  await audit(flags.data, "key_slots_freed", { id: result.id, slots: result.freed.length });
  report(flags, result, () => [`Freed ${result.freed.length} of the slots of ${result.id}.`]);
}

async function exportAll(flags: Flags & { out?: string }): Promise<void> {
  const document = await access.exportKeys(flags.data);
  const text = JSON.stringify(document, null, 2) + "\n";
  const { out } = flags;
  const keys = document.keys.length;
  if (out === undefined) {
    process.stdout.write(text);
  } else {
    await writeOutputFile(out, text, { mode: 0o600 });
    report(flags, { file: out, keys }, () => [`Wrote "${out}". Keys: ${keys}.`]);
  }
  await audit(flags.data, "keys_exported", { keys });
}

async function importAll(file: string, flags: Flags): Promise<void> {
  const origin = file === "-" ? "standard input" : `"${file}"`;
  const result = await access.importKeys(flags.data, await readInput(file), origin);
  const { added, updated, revoked, unchanged, warnings } = result;
  await audit(flags.data, "keys_imported", { added, updated, revoked });
  warnings.forEach(warn);
  report(flags, result, () => [
    `Keys: ${added.length} added, ${updated.length} updated, ${revoked.length} revoked, ${unchanged} unchanged.`,
  ]);
}
