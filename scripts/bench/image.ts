/** Makes a container image from what this machine has: Debian packages, node_modules, Python packages, jars and Go. */
import type { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const WANTED_PACKAGE = /^Package: (?:lib\S+-java|python3-\S+)$|^Priority: required$/m;
/** Runtimes of 100 MB each, which hold no packages. */
const LEFT_OUT = ["bun", "@oven", "deno", "@deno", ".*"].map((name) => `--exclude=node_modules/${name}`);

/** No scanner may ask for updates, or report its use. */
export const PEERS_OFFLINE = {
  SYFT_CHECK_FOR_APP_UPDATE: "false",
  TRIVY_DISABLE_TELEMETRY: "true",
  TRIVY_SKIP_VERSION_CHECK: "true",
};

function output(command: string, args: string[]): Buffer {
  return execFileSync(command, args, { maxBuffer: 2 ** 30 });
}

/** The files under `from`, as a tar that has them under `to`. */
function layer(from: string, to: string, options: string[] = []): Buffer {
  const name = basename(from);
  return output("tar", ["-c", ...options, `--transform=s|^${name}|${to}|S`, "-C", dirname(from), name]);
}

function debianLayer(dir: string): Buffer {
  const entries = readFileSync("/var/lib/dpkg/status", "utf8").split(/(?<=\n\n)/)
    .filter((entry) => WANTED_PACKAGE.test(entry) && entry.includes("ok installed"));
  const names = entries.map((entry) => /^Package: (\S+)/.exec(entry)![1]!);
  const lists = readdirSync("/var/lib/dpkg/info").filter((file) => names.includes(file.replace(/(:\w+)?\.\w+$/, "")));
  const files = [...output("dpkg-query", ["-L", ...names]).toString().match(/^\/[^.].*/gm)!, "/etc/os-release"]
    .filter((path) => !/^\/(?:proc|sys|dev)$/.test(path) && existsSync(path))
    .map((path) => join(realpathSync(dirname(path)), basename(path)));
  const paths = new Set([...files, ...lists.map((file) => `/var/lib/dpkg/info/${file}`)].map((path) => path.slice(1)));
  mkdirSync(join(dir, "var/lib/dpkg"), { recursive: true });
  writeFileSync(join(dir, "var/lib/dpkg/status"), entries.join(""));
  // Given as input, so long a list would hang on Deno, which reads no output until it has written all of that.
  const list = join(dir, "files.txt");
  writeFileSync(list, [...paths].join("\n"));
  const sources = ["-C", "/", "-T", list, "-C", dir, "var/lib/dpkg/status"];
  return output("tar", ["-c", "--no-recursion", "--ignore-failed-read", ...sources]);
}

/** Uncompressed, the lowest first. The Go programs are gofmt, and osv-scanner for its size and its modules. */
export function imageLayers(dir: string): Buffer[] {
  const onPath = (name: string): string => realpathSync(output("sh", ["-c", `command -v ${name}`]).toString().trim());
  return [
    debianLayer(dir),
    layer(join(CHECKOUT, "node_modules"), "app/node_modules", LEFT_OUT),
    layer("/usr/lib/python3/dist-packages", "opt/venv/lib/python3/site-packages"),
    layer("/usr/share/java", "app/lib"),
    ...["osv-scanner", "gofmt"].map((name) => layer(onPath(name), `usr/local/bin/${name}`)),
  ];
}

/** Writes `file` as `docker save` would. */
export function saveImage(file: string, layers: Buffer[], { gzip = false } = {}): void {
  const dir = `${file}.parts`;
  mkdirSync(dir, { recursive: true });
  const Layers = layers.map((bytes, index) => {
    const name = `${index}.tar${gzip ? ".gz" : ""}`;
    writeFileSync(join(dir, name), gzip ? gzipSync(bytes, { level: 3 }) : bytes);
    return name;
  });
  const diff_ids = layers.map((bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`);
  const config = { architecture: "amd64", os: "linux", config: {}, rootfs: { type: "layers", diff_ids } };
  writeFileSync(join(dir, "config.json"), JSON.stringify(config));
  writeFileSync(join(dir, "manifest.json"), JSON.stringify([{ Config: "config.json", RepoTags: ["mixed:1"], Layers }]));
  output("tar", ["-cf", file, "--remove-files", "-C", dir, "manifest.json", "config.json", ...Layers]);
}

interface Listed {
  purl?: string;
  properties?: { name: string; value: string }[];
  evidence?: { occurrences?: { location: string }[] };
}

/**
 * How many distinct packages syft's CycloneDX has, and which of them `ours` lacks. A jar also counts as found by its
 * file and version, since syft names it after its file where its pom.properties says otherwise, and guesses its group.
 * A package.json with no version, such as that of `preact/hooks`, is an entry point and no package.
 */
export function compareWithSyft(ours: string, syfts: string): { total: number; missed: string[] } {
  const packagesIn = (text: string): { name: string; version: string; jars: string[] }[] =>
    (JSON.parse(text).components as Listed[]).flatMap(({ purl, properties = [], evidence }) => {
      const [, type, path, version = ""] = /^pkg:([^/]+)\/([^@?#]+)(?:@([^?#]*))?/.exec(purl ?? "") ?? [];
      if (!path || (type === "npm" && !version)) return [];
      const name = type === "maven" ? basename(path) : type === "pypi" ? path.replace(/[._]/g, "-") : path;
      const files = evidence?.occurrences?.map(({ location }) => location) ??
        properties.filter((each) => each.name === "syft:location:0:path").map(({ value }) => value);
      return {
        name: decodeURIComponent(`${type}/${name}`).toLowerCase(),
        version: decodeURIComponent(version).replace(/^go/, ""),
        jars: type === "maven" ? files : [],
      };
    });
  const found = new Set(
    packagesIn(ours).flatMap(({ name, version, jars }) =>
      [name, ...jars].flatMap((each) => [`${each}@`, `${each}@${version}`])
    ),
  );
  const wanted = new Map(packagesIn(syfts).map((each) => [`${each.name}@${each.version}`, each]));
  const missed = [...wanted].filter(([, { name, version, jars }]) =>
    ![name, ...jars].some((each) => found.has(`${each}@${version}`))
  );
  return { total: wanted.size, missed: missed.map(([id]) => id) };
}
