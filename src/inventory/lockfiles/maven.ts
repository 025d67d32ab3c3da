/** A `pom.xml`, with what it inherits from those of its parents that are in the target. */
import type { Component } from "../../model/mod.ts";
import { type Pin, purlComponents } from "../components.ts";
import type { Extracted, TargetFile } from "../extractor.ts";
import { elementsAt, parseXml, textAt, type XmlElement, xmlRootOf } from "../xml.ts";
import { isOfProject, type TextExtractor } from "./format.ts";

const MAX_PARENTS = 10;
/** Properties may refer to each other in a circle, or double at each step. */
const [MAX_SUBSTITUTIONS, MAX_VALUE_LENGTH] = [20, 500];

export const pom: TextExtractor = {
  wants: (file) => file.name === "pom.xml" && isOfProject(file),
  recognisesText: (start) => xmlRootOf(start) === "project",
  extract(file): Extracted {
    const poms = withParents(file);
    const resolve = resolverOf(poms);
    const pinsAt = (path: string): Pin[] =>
      poms.flatMap((each) => elementsAt(each, `${path}/dependency`)).map((dependency) => [
        `${resolve(textAt(dependency, "groupId"))}:${resolve(textAt(dependency, "artifactId"))}`,
        resolve(textAt(dependency, "version")),
      ]);
    // In both maps the nearest POM comes last, and so wins.
    const managed = new Map(pinsAt("dependencyManagement/dependencies").reverse() as [string, string][]);
    const declared = new Map(pinsAt("dependencies").reverse() as [string, string][]);
    const pins = [...[...declared].reverse(), ...pinsAt("profiles/profile/dependencies")]
      .map(([name, version]): Pin => [name, exactVersion(version || managed.get(name))]);
    return {
      components: purlComponents("maven", pins).map((each) => each.product.includes("${") ? unresolved(each) : each),
      warnings: pins.length > 0 ? [{ code: "direct_only", kind: "pom.xml" }] : [],
    };
  },
};

/** A name that needs a missing parent gets no purl. With one it would count as clear, since no advisory names it. */
function unresolved({ vendor, product }: Component): Component {
  return { vendor, product };
}

/** The project, then its parent, and so on. */
function withParents(first: TargetFile): XmlElement[] {
  const poms = [parseXml(first.bytes(), "project")];
  for (let file: TargetFile | undefined = first; poms.length <= MAX_PARENTS;) {
    const [parent] = elementsAt(poms.at(-1), "parent");
    const path = textAt(parent, "relativePath") || "..";
    file = parent && file?.beside(path.endsWith(".xml") ? path : `${path}/pom.xml`);
    const found = file && parseXml(file.bytes(), "project");
    if (!found || !isNamedBy(found, parent!)) break;
    poms.push(found);
  }
  return poms;
}

/** The folder above may hold another project, or another version of the parent. */
function isNamedBy(project: XmlElement, parent: XmlElement): boolean {
  const versions = [coordinate(project, "version"), textAt(parent, "version")];
  return textAt(project, "artifactId") === textAt(parent, "artifactId") &&
    (versions[0] === versions[1] || versions.some((version) => version === "" || version.includes("${")));
}

function coordinate(project: XmlElement, name: string): string {
  return textAt(project, name) || textAt(project, `parent/${name}`);
}

function resolverOf(poms: XmlElement[]): (text: string) => string {
  const properties = new Map<string, string>();
  for (const { children = [] } of poms.flatMap((each) => elementsAt(each, "properties")).reverse()) {
    for (const { name, text } of children) properties.set(name, text.trim());
  }
  for (const name of ["groupId", "artifactId", "version"]) {
    for (const prefix of ["project", "pom"]) properties.set(`${prefix}.${name}`, coordinate(poms[0]!, name));
    properties.set(`project.parent.${name}`, textAt(poms[0], `parent/${name}`));
  }
  return (text) => {
    for (let step = 0; step < MAX_SUBSTITUTIONS && text.length < MAX_VALUE_LENGTH && text.includes("${"); step++) {
      text = text.replace(/\$\{([^}]*)\}/, (whole, name: string) => properties.get(name) ?? whole);
    }
    return text;
  };
}

/** `""` for a range, or for a property that an absent parent defines. `[1.2]` is a range of one. */
function exactVersion(version = ""): string {
  return /[$,(]|^(?:LATEST|RELEASE)$/.test(version) ? "" : version.replace(/^\[|\]$/g, "");
}
