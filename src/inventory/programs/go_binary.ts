/** The modules of a Go program, and the standard library of its compiler. */
import type { Component } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";
import type { Extractor } from "../extractor.ts";
import { isExecutable } from "./executable.ts";
import { buildInfoOf } from "./go_build_info.ts";

/** No Go program is smaller, which spares a read of every script. */
const MIN_SIZE = 200_000;

export const goBinary: Extractor = {
  // Unpacking a ZIP, or copying from Windows, loses the permission to execute.
  wants: (file) => (/^[^.]+$|\.(?:exe|bin)$/i.test(file.name) || file.isExecutable) && file.size >= MIN_SIZE,
  recognises: isExecutable,
  extract(file) {
    const info = buildInfoOf(file);
    if (!info) return { components: [] };
    const version = /go(\d[\w.]*)/.exec(info.compiler)?.[1];
    return {
      components: [purlComponent("golang", "stdlib", version), ...modulesOf(info.modules)],
      warnings: info.modules === "" ? [{ code: "go_without_modules", name: file.path }] : [],
    };
  },
};

/** Lines of `mod`, `dep` or `=>`, with a path and a version. `=>` replaces the line before it. */
function modulesOf(text: string): Component[] {
  const linked = linkedVersion(text);
  const modules: { path: string; version: string }[] = [];
  for (const [kind, path = "", stated = ""] of text.split("\n").map((line) => line.split("\t"))) {
    const version = /^v\d/.test(stated) ? stated : "";
    if (kind === "dep") modules.push({ path, version });
    else if (kind === "mod") {
      modules.push({ path, version: /^$|^v0\.0\.0-/.test(version) && linked || version });
    } else if (kind === "=>") {
      const replaced = modules.pop();
      // A folder has no version, and its code need not be that of the version which it replaces.
      modules.push({ path: version ? path : replaced?.path ?? "", version });
    }
  }
  return modules.filter(({ path }) => path !== "" && path !== "command-line-arguments")
    .map(({ path, version }) => purlComponent("golang", path, version));
}

/** A program built from a checkout often has its version only as `-ldflags "-X main.version=1.2.3"`. */
function linkedVersion(text: string): string | undefined {
  const flags = /^build\t-ldflags=.*/m.exec(text)?.[0] ?? "";
  const versions = new Set(
    [...flags.matchAll(/\.(?:git|build|app)?version=v?(\d+\.\d+\.\d+[\w.+-]*)/gi)].map(([, each]) => each),
  );
  return versions.size === 1 ? `v${[...versions][0]}` : undefined;
}
