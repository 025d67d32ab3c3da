import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { type Log, messageOf, RedoubtError } from "../base/mod.ts";
import type { Listener, TlsFiles } from "../platform/mod.ts";

/** The content is compared, since renewal tools swap links and folders, which a watch on a file misses. */
const LOOK_EVERY_MS = 2000;

/** The operator's certificate and key, followed on disk. */
export class Certificate implements Disposable {
  #timer: ReturnType<typeof setInterval> | undefined;
  #look: (() => Promise<void>) | undefined;
  #looking = Promise.resolve();

  private constructor(readonly paths: TlsFiles, public files: TlsFiles) {}

  static async open(paths: TlsFiles): Promise<Certificate> {
    return new Certificate(paths, await readPair(paths));
  }

  /** In milliseconds. */
  get expiresAt(): number {
    return Date.parse(new X509Certificate(this.files.cert).validTo);
  }

  /** From now on hands each usable new pair to `listener`. `onProblem` gets why the files are not in use, if so. */
  follow(listener: Listener, log: Log, onProblem: (problem: string | undefined) => void): void {
    let known: string | undefined;
    this.#look = async () => {
      let problem: string | undefined;
      try {
        const files = await readPair(this.paths);
        if (files.cert !== this.files.cert || files.key !== this.files.key) {
          await listener.reloadTls(files);
          this.files = files;
          log("info", "Renewed the TLS certificate", { expires_at: new Date(this.expiresAt).toISOString() });
        }
      } catch (error) {
        problem = `The old TLS certificate stays in use. ${messageOf(error)}`;
      }
      if (problem === known) return;
      if (problem) log("error", problem);
      onProblem(known = problem);
    };
    this.#timer = setInterval(() => this.renew(), LOOK_EVERY_MS);
  }

  /** Looks at the files now. */
  renew(): void {
    this.#looking = this.#looking.then(this.#look);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}

async function readPair(paths: TlsFiles): Promise<TlsFiles> {
  return { cert: (await readCertificate(paths.cert)).text, key: (await readPrivateKey(paths.key)).text };
}

interface Pem<T> {
  text: string;
  parsed: T;
}

export function readCertificate(file: string): Promise<Pem<X509Certificate>> {
  return readPem(file, "certificate", (text) => new X509Certificate(text));
}

export function readPrivateKey(file: string): Promise<Pem<KeyObject>> {
  return readPem(file, "private key with no passphrase", createPrivateKey);
}

async function readPem<T>(file: string, kind: string, parse: (text: string) => T): Promise<Pem<T>> {
  try {
    const text = await readFile(file, "utf8");
    return { text, parsed: parse(text) };
  } catch (cause) {
    const message = `Cannot use "${file}" for TLS (${messageOf(cause)}). Give a readable PEM ${kind}.`;
    throw new RedoubtError("invalid_tls", message, { cause });
  }
}
