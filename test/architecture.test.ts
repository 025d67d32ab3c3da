import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const filesIn = (folder: string, wanted: RegExp) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" }).filter((name) => wanted.test(name))
    .map((name) => join(folder, name));

const OPEN_TO_ALL = ["platform", "base", "naming", "model"];
const FOLDERS = new Map(
  [...read("docs/architecture.md").matchAll(/^\| `(\w+)\/` +\|[^|]+\|([^|]*)\|$/gm)]
    .map(([, folder, imports]) => [folder!, imports!.match(/\w+/g) ?? []]),
);
const ORDER = [...FOLDERS.keys()];
const IMPORTS = filesIn("src", /\/.*\.tsx?$/).flatMap((file) =>
  [...read(file).matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)]
    .map(([, path]) => relative("src", join(dirname(file), path!)))
    .map((target) => ({ file, target, from: file.split("/")[1]!, to: target.split("/")[0]! }))
).filter(({ from, to }) => from !== to);

test("the architecture page lists the folders that there are", () => {
  const folders = readdirSync(join(ROOT, "src")).filter((name) => name !== "main.ts");
  expect(ORDER.toSorted()).toEqual(folders.toSorted());
});

test("each folder imports only what the architecture page allows, from the rows above its own", () => {
  const isAllowed = ({ from, to }) =>
    ORDER.indexOf(to) < ORDER.indexOf(from) &&
    [...OPEN_TO_ALL, ...FOLDERS.get(from)!].some((name) => name === to || name === "all");
  expect(IMPORTS.filter((each) => !isAllowed(each))).toEqual([]);
});

test("a folder is entered only through its mod.ts", () => {
  expect(IMPORTS.filter(({ target, to }) => target !== `${to}/mod.ts`)).toEqual([]);
});

test("test/ mirrors src/", () => {
  const folders = readdirSync(join(ROOT, "test")).filter((name) => !name.endsWith(".ts"));
  expect(folders.filter((name) => !FOLDERS.has(name))).toEqual(["contract", "packaging", "released", "support"]);
});

test("every link between the docs leads to a file, and to a heading in it", () => {
  const anchors = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title!.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
    );
  const broken = ["README.md", ...filesIn("docs", /\.md$/)].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor));
    }).map(([link]) => `${page}: ${link}`)
  );
  expect(broken).toEqual([]);
});
