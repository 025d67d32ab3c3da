import http from "node:http";
import https from "node:https";
import type { Command } from "commander";
import { messageOf, RedoubtError } from "../base/mod.ts";
import { jsonOption, report } from "./common.ts";
import { type Address, listenOption, parseInterval, urlOf } from "./serve.ts";

const DEFAULT_TIMEOUT_MS = 5000;

/** Where to find a server that listens on every address. */
const LOOPBACK = new Map([["0.0.0.0", "127.0.0.1"], ["::", "::1"]]);

interface Flags {
  listen: Address;
  tlsCert?: string;
  ready?: boolean;
  timeout?: number;
  json?: boolean;
}

export function addHealth(parent: Command): void {
  parent.command("health").description("ask a running server whether it is up, for a container's health check")
    .addOption(listenOption("the server's own --listen"))
    .option("--tls-cert <file>", "the server's own --tls-cert; with it the probe speaks HTTPS")
    .option("--ready", "also fail while no snapshot is live")
    .option("--timeout <duration>", "how long to wait (default: 5s)", parseInterval)
    .addOption(jsonOption())
    .action(health);
}

async function health(flags: Flags): Promise<void> {
  const { hostname, port } = flags.listen;
  const base = urlOf({ hostname: LOOPBACK.get(hostname) ?? hostname, port }, flags.tlsCert !== undefined);
  const url = `${base}/${flags.ready ? "readyz" : "healthz"}`;
  const status = await probe(url, flags.timeout ?? DEFAULT_TIMEOUT_MS).catch((cause) => {
    const message = `No answer from ${url} (${messageOf(cause)}). Give the server's own --listen and --tls-cert.`;
    throw new RedoubtError("unreachable", message, { cause });
  });
  if (status !== 200) {
    const advice = status === 503 && flags.ready
      ? `no snapshot is live. Load one with "redoubt snapshot import".`
      : "check that this is Redoubt's address.";
    throw new RedoubtError("unhealthy", `${url} answered ${status}: ${advice}`);
  }
  const state = flags.ready ? "ready" : "ok";
  report(flags, { url, status: state }, () => [`${url}: ${state}`]);
}

function probe(url: string, timeoutMs: number): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    // The certificate is for the server's public name, not for loopback, and the probe sends and learns no secret.
    const options = { agent: false, rejectUnauthorized: false };
    const request = (url.startsWith("https:") ? https : http).get(url, options, (response) => {
      resolve(response.statusCode);
      request.destroy();
    });
    const timer = setTimeout(() => {
      reject(new Error(`nothing for ${timeoutMs / 1000} s`));
      request.destroy();
    }, timeoutMs);
    request.on("error", reject).on("close", () => clearTimeout(timer));
  });
}
