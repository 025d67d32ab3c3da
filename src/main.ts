import process from "node:process";
import { runCli } from "./cli/mod.ts";

process.exit(await runCli(process.argv.slice(2)));
