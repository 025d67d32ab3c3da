import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { readInventory } from "../../../src/inventory/mod.ts";
import { readFolder } from "../../support/targets.ts";
import { expectReadOrRefused } from "../fuzz.ts";
import { purlsIn, purlsOf, read } from "../support.ts";

const json = (value) => JSON.stringify(value, null, 2);
const dependency = (name, version) =>
  `<dependency><groupId>g</groupId><artifactId>${name}</artifactId>${
    version ? `<version>${version}</version>` : ""
  }</dependency>`;

const SAMPLES = [
  [
    "package-lock.json",
    json({
      lockfileVersion: 3,
      packages: {
        "": { name: "own", version: "1.0.0" },
        "node_modules/w": { link: true },
        "node_modules/a/node_modules/@s/b": { version: "1.0.0" },
        "node_modules/alias": { name: "c", version: "2.0.0", dev: true },
      },
    }),
    "npm/@s/b@1.0.0 npm/c@2.0.0",
  ],
  [
    "npm-shrinkwrap.json",
    json({
      lockfileVersion: 1,
      dependencies: {
        x: { version: "npm:@s/a@1.0.0", dependencies: { b: { version: "github:o/b#0a" } } },
        own: { version: "file:own" },
      },
    }),
    "npm/@s/a@1.0.0 npm/b",
  ],
  [
    "yarn.lock",
    '# yarn lockfile v1\n\n"@s/a@^1", "@s/a@^1.1":\n  version "1.10.0"  \n\n"x@npm:b@^2":\n  version "2.0.0"\n',
    "npm/@s/a@1.10.0 npm/b@2.0.0",
  ],
  [
    "yarn.lock",
    '__metadata:\n  version: 8\n"x@npm:a@^1":\n  version: 1.0.0\n  resolution: "a@npm:1.0.0"\n' +
    '"own@workspace:.":\n  version: 0.0.0-use.local\n  resolution: "own@workspace:."\n',
    "npm/a@1.0.0",
  ],
  ["pnpm-lock.yaml", "lockfileVersion: 5.4\npackages:\n  /@s/a/1.0.0_b@2.0.0:\n    dev: false\n", "npm/@s/a@1.0.0"],
  ["pnpm-lock.yaml", "lockfileVersion: '6.0'\npackages:\n  /a_b@1.0.0(@s/c@2.0.0):\n    dev: false\n", "npm/a_b@1.0.0"],
  [
    "pnpm-lock.yaml",
    "lockfileVersion: '9.0'\npackages:\n  '@s/a@1.0.0': {}\n  b@https://x.example/b:\n    version: 2.0.0\n",
    "npm/@s/a@1.0.0 npm/b@2.0.0",
  ],
  [
    "bun.lock",
    '{"lockfileVersion": 1, "workspaces": {}, "packages": {"x/y": ["a@1.0.0", "", {},], "w": ["w@workspace:w"],},}',
    "npm/a@1.0.0",
  ],
  [
    "Gemfile.lock",
    "PATH\n  remote: .\n  specs:\n    own (1.0)\n\nGEM\n  specs:\n    a (1.13.3-x86_64-linux)\n      b (~> 1)\n\nDEPENDENCIES\n  a\n",
    "gem/a@1.13.3",
  ],
  [
    "Cargo.lock",
    '[[package]]\nname = "own"\nversion = "0.1.0"\n[[package]]\nname = "a"\nversion = "1.0.0"\nsource = "registry+x"\n',
    "cargo/a@1.0.0",
  ],
  ["poetry.lock", '[[package]]\nname = "A_b"\nversion = "1.0"\npython-versions = "*"\n', "pypi/a-b@1.0"],
  [
    "uv.lock",
    'requires-python = ">=3"\n[[package]]\nname = "a"\nversion = "1.0"\n[[package]]\nname = "own"\nsource = { editable = "." }\n',
    "pypi/a@1.0",
  ],
  ["pylock.toml", 'lock-version = "1.0"\n[[packages]]\nname = "a"\nversion = "1.0"\n', "pypi/a@1.0"],
  [
    "Pipfile.lock",
    json({ _meta: { "pipfile-spec": 6 }, default: { a: { version: "==1.0" } }, docs: { a: { version: "==2.0" } } }),
    "pypi/a@1.0 pypi/a@2.0",
  ],
  [
    "requirements-dev.txt",
    '-i https://x.example\nA[x]==1.0 ; python_version < "3" \\\n  --hash=sha256:0\nb \\\n == 2.0 # why\nc>=3\nd==4.*\n-e .\n' +
    "-e git+https://x.example/e.git#egg=e\n./f_g-5.0-py3-none-any.whl\n",
    "pypi/a@1.0 pypi/b@2.0 pypi/c pypi/d pypi/e pypi/f-g@5.0",
  ],
  [
    "composer.lock",
    json({
      "content-hash": "0",
      packages: [{ name: "v/a", version: "v1.0.0" }],
      "packages-dev": [{ name: "v/b", version: "2.0" }],
    }),
    "composer/v/a@v1.0.0 composer/v/b@2.0",
  ],
  [
    "vendor/composer/installed.json",
    json([{ name: "v/a", version: "1.0", version_normalized: "1.0.0.0" }]),
    "composer/v/a@1.0",
  ],
  [
    "conan.lock",
    json({ version: "0.5", requires: ["zlib/1.2.13#0a%1.5"], build_requires: ["b/2@u/c"] }),
    "conan/b@2 conan/zlib@1.2.13",
  ],
  [
    "conan.lock",
    json({ graph_lock: { nodes: { 0: { ref: "own/1", path: "conanfile.py" }, 1: { ref: "a/1#0" } } } }),
    "conan/a@1",
  ],
  [
    "App.deps.json",
    json({
      runtimeTarget: {},
      libraries: { "App/1.0.0": { type: "project" }, "runtimepack.A.B/6.0.1": { type: "runtimepack" } },
    }),
    "nuget/A.B@6.0.1",
  ],
  [
    "packages.lock.json",
    json({ dependencies: { "net8.0": { A: { type: "Direct", resolved: "1.0.0" }, own: { type: "Project" } } } }),
    "nuget/A@1.0.0",
  ],
  [
    "packages.config",
    '<?xml version="1.0"?>\n<packages>\n  <package id="A.B" version="1.0.0" />\n</packages>',
    "nuget/A.B@1.0.0",
  ],
  [
    "go.mod",
    "module own\ngo 1.22\ntoolchain go1.22.3\nrequire (\n\tx.example/a v1.0.0 // indirect\n\tx.example/b v1.0.0\n\tx.example/c v1.0.0\n)\n" +
    "replace x.example/b => x.example/fork v2.0.0\nreplace x.example/c v1.0.0 => ../c\nexclude x.example/d v1.0.0\n",
    "golang/stdlib@1.22.3 golang/x.example/a@v1.0.0 golang/x.example/c golang/x.example/fork@v2.0.0",
  ],
  ["gradle.lockfile", "g:a:1.0=runtimeClasspath\nempty=x\n", "maven/g/a@1.0"],
  [
    "pom.xml",
    `<project><version>3</version><properties><v>\${w}</v><w>1.0</w><loop>\${loop}\${loop}</loop></properties><dependencies>${
      [["a", "${v}"], ["b"], ["c", "${project.version}"], ["d", "[1,2)"], ["e", "${loop}"], ["f"]].map((each) =>
        dependency(...each)
      ).join("")
    }</dependencies><dependencyManagement><dependencies>${dependency("b", "2")}${
      dependency("unused", "1")
    }</dependencies></dependencyManagement></project>`,
    "maven/g/a@1.0 maven/g/b@2 maven/g/c@3 maven/g/d maven/g/e maven/g/f",
  ],
  [
    "mix.lock",
    '%{\n  "x": {:hex, :a, "1.0.0", "0a", [:mix], [], "hexpm"},\n  "b": {:git, "https://x.example", "0a", []},\n}\n',
    "hex/a@1.0.0 hex/b",
  ],
  [
    "pubspec.lock",
    'packages:\n  a:\n    dependency: transitive\n    source: hosted\n    version: "1.0.0"\n',
    "pub/a@1.0.0",
  ],
  [
    "Package.resolved",
    json({ object: { pins: [{ repositoryURL: "git@x.example:o/a.git", state: { version: "1.0.0" } }] } }),
    "swift/x.example/o/a@1.0.0",
  ],
  [
    "package.json",
    json({ name: "own", private: true, dependencies: { a: "^1.0.0", b: "2.0.0" } }),
    "npm/a npm/b@2.0.0",
  ],
  ["a-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: A\nVersion: 1.0\n\nName: b\n", "pypi/a@1.0"],
  [
    "specifications/a-1.0.gemspec",
    'Gem::Specification.new do |s|\n  s.name = "a".freeze\n  s.version = "1.0".freeze\nend\n',
    "gem/a@1.0",
  ],
  ["wp-includes/version.php", "<?php\n$wp_version = '6.4.2';\n", "wordpress/wordpress@6.4.2"],
];

test.each(SAMPLES)(
  "%s is read in a folder, alone, and with no name as Windows saves it",
  async (name, text, listed) => {
    const purls = listed.split(" ");
    const inFolder = await readFolder({ [`app/${name}`]: text });
    expect([purlsIn(inFolder), inFolder.unread, inFolder.packages[0].locations]).toEqual([purls, [], [`app/${name}`]]);
    expect(await purlsOf(text, { name })).toEqual(purls);
    expect(await purlsOf(Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"))).toEqual(purls);
  },
);

test("a damaged one is read or refused", () => expectReadOrRefused(SAMPLES));

test.each([
  ["package-lock.json", "{}", 'no "lockfileVersion"'],
  ["package-lock.json", SAMPLES[0][1].slice(0, -9), "not valid JSON"],
  ["bun.lock", '{"lockfileVersion": 1, "packages": {', "not valid JSON"],
  ["yarn.lock", 'a@1:\n<<<<<<< HEAD\n  version "1.0.0"\n', "not valid Yarn"],
  ["yarn.lock", "", "empty"],
  ["Gemfile.lock", "GEM\n  specs:\n    a (1.0)\n", "whole"],
  ["go.mod", "require (\n\ta v1.0.0\n", "inside a block"],
  ["Cargo.lock", '[[package]]\nname = "a', "not valid TOML"],
])("a broken %s is refused alone, and listed in a folder", async (name, text, cause) => {
  await expect(read(text, { name })).rejects.toThrow(cause);
  expect((await readFolder({ [name]: text })).unread).toEqual([{
    location: name,
    problem: expect.stringContaining(cause),
  }]);
});

test("requirements bring the files that they include, and name those that are absent", async () => {
  const files = {
    "requirements.txt": "-r base.in\n-c pins.txt\nb\nc==3\n",
    "base.in": "-r requirements.txt\na==1\n",
    "pins.txt": "b==2\nz==9\n",
  };
  expect(purlsIn(await readFolder(files))).toEqual(["pypi/a@1", "pypi/b@2", "pypi/c@3"]);
  const alone = await readInventory(Buffer.from(`${files["requirements.txt"]}what is this\n`), {
    name: "requirements.txt",
  });
  expect(alone.unread.map(({ problem }) => problem)).toEqual([
    expect.stringContaining('"base.in"'),
    expect.stringContaining("Line 5"),
  ]);
});

test("a POM inherits from its parent, but not from another project that lies there", async () => {
  const child = `<project><parent><artifactId>p</artifactId><version>1</version></parent><dependencies>${
    dependency("a")
  }</dependencies></project>`;
  const parent = (version) =>
    `<project><artifactId>p</artifactId><version>${version}</version><properties><v>2</v></properties>` +
    `<dependencyManagement><dependencies>${dependency("a", "${v}")}</dependencies></dependencyManagement></project>`;
  const inventory = await readFolder({ "pom.xml": parent(1), "c/pom.xml": child });
  expect([purlsIn(inventory), inventory.warnings]).toEqual([["maven/g/a@2"], [{
    code: "direct_only",
    kind: "pom.xml",
  }]]);
  expect(purlsIn(await readFolder({ "pom.xml": parent(5), "c/pom.xml": child }))).toEqual(["maven/g/a"]);
});

test("of node_modules, only the installed packages count, not their lockfiles or test data", async () => {
  const manifest = (name) => json({ name, version: "1.0.0", dependencies: { "@s/a": "^1" } });
  const inventory = await readFolder({
    "package.json": json({ private: true, dependencies: { "@s/a": "^1", missing: "^2" } }),
    "node_modules/@s/a/package.json": manifest("@s/a"),
    "node_modules/@s/a/node_modules/b/package.json": manifest("b"),
    "node_modules/@s/a/test/package.json": manifest("test-data"),
    "node_modules/@s/a/package-lock.json": SAMPLES[0][1],
  });
  expect(purlsIn(inventory)).toEqual(["npm/@s/a@1.0.0", "npm/b@1.0.0", "npm/missing"]);
});

test("WordPress plugins and themes are named by their folders", async () => {
  const plugin = "<?php\n/**\n * Plugin Name: A Form\n * Requires PHP Version: 7\n * Version: 5.1 */";
  const inventory = await readFolder({
    "wp-content/plugins/a-form/main.php": plugin,
    "wp-content/plugins/a-form/other.php": "<?php // Version: 9",
    "wp-content/plugins/a-form/lib/bundled.php": plugin,
    "wp-content/mu-plugins/single.php": plugin,
    "wp-content/themes/astra/style.css": "/*\nTheme Name: Astra\nVersion: 4.1\n*/",
  });
  expect(purlsIn(inventory)).toEqual([
    "wordpress-plugin/a-form@5.1",
    "wordpress-plugin/single@5.1",
    "wordpress-theme/astra@4.1",
  ]);
  expect((await read(plugin)).components).toEqual([{ vendor: "wordpress", product: "A Form", version: "5.1" }]);
});

test("a name that an absent parent would complete gets no purl and no version", async () => {
  const { components } = await read(`<project><dependencies>${dependency("a-${scala}", "1")}</dependencies></project>`);
  expect(components).toEqual([{ vendor: "maven", product: "g:a-${scala}" }]);
});
