/** The choice between `--data DIR` and `--server URL`, for the commands that work against either. */
import type { Command } from "commander";
import { RedoubtError } from "../base/mod.ts";
import { ApiClient, type ServerOptions } from "../client/mod.ts";
import { dataOption, warn } from "./common.ts";

export interface DataOrServerOptions extends Omit<ServerOptions, "onRetry"> {
  data?: string;
  server?: string;
}

export type DataOrServer = { data: string } | { connect(): Promise<ApiClient> };

export function addDataOrServer(command: Command): Command {
  return command.addOption(dataOption().makeOptionMandatory(false))
    .option("--server <url>", "ask this server instead, with the key in REDOUBT_API_KEY or --api-key-file")
    .option("--api-key-file <file>", "a file that holds the key for --server")
    .option("--ca-file <file>", "a PEM file of further certificates to trust for --server");
}

/** An option on the command line outranks the other's variable. */
export function dataOrServer(options: DataOrServerOptions, command: Command): DataOrServer {
  const [typedData, typedServer] = [isTyped("data", command), isTyped("server", command)];
  const data = typedServer && !typedData ? undefined : options.data;
  const server = typedData && !typedServer ? undefined : options.server;
  if (data && !server) return { data };
  if (server && !data) {
    const onRetry = (error: Error): void => warn(`${error.message}; trying again.`);
    return { connect: () => ApiClient.open(server, { ...options, onRetry }) };
  }
  throw new RedoubtError("usage", "Say what to ask: give one of --data DIR and --server URL.");
}

export function isTyped(option: string, command: Command): boolean {
  return command.getOptionValueSource(option) === "cli";
}
