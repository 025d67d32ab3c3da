import process from "node:process";
import { Command, type Option } from "commander";

/** Options that mean something else in each command, or that waive a safeguard, are never taken from a variable. */
const TYPED_ONLY =
  /^--(version|name|out|format|script|from-stdin|sequence|base|to|allow-.*|system|part|tag|id|package|state|status|since|severity|reason|expires|q|all|role)$/;

const OFF = /^(0|false|no|off)$/i;

/** A command whose options can come from variables: `--tls-cert` from `REDOUBT_TLS_CERT`. The command line wins. */
export class CommandWithVariables extends Command {
  override createCommand(name?: string): Command {
    return new CommandWithVariables(name);
  }

  override addOption(option: Option): this {
    const name = `REDOUBT_${option.name().toUpperCase().replaceAll("-", "_")}`;
    // REDOUBT_HOST is the server's address, and must not switch on `scan --host`.
    const isTaken = option.long && !option.envVar && !TYPED_ONLY.test(option.long) && option.flags !== "--host" &&
      !isUnset(option, process.env[name]);
    return super.addOption(isTaken ? option.env(name) : option);
  }
}

/** Commander takes any value of a switch's variable as "on", `0` included, and an empty value as a value. */
function isUnset(option: Option, value: string | undefined): boolean {
  return value === "" || (value !== undefined && !option.required && !option.optional && OFF.test(value));
}
