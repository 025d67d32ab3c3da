/** Which Maven artifacts a jar is or holds. Only Maven writes that down; Gradle and Ant leave a name and a manifest. */
import type { Component } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";

/** What is unknown is `""`. */
interface Artifact {
  group: string;
  name: string;
  version: string;
}

export interface JarContents {
  path: string;
  manifest: string;
  poms: Artifact[];
  /** Such as `org/example/`. */
  classFolders: Set<string>;
}

/**
 * Widely used projects that are built without Maven: how their artifacts' names start, and their group. No other group
 * is guessed, since a wrong one would match no advisory and so look clean.
 */
const GROUPS: [RegExp, string][] = [
  [/^spring-boot(?:-|$)/, "org.springframework.boot"],
  [/^spring-security-(?!oauth2?$|jwt$|rsa$|saml2-core$|kerberos)/, "org.springframework.security"],
  [
    /^spring-(?:aop|aspects|beans|context(?:-support)?|core|expression|jcl|jdbc|jms|messaging|orm|oxm|test|tx|web(?:flux|mvc|socket)?)$/,
    "org.springframework",
  ],
  [/^tomcat-embed-/, "org.apache.tomcat.embed"],
  [/^tomcat-/, "org.apache.tomcat"],
  [/^kafka(?:-clients|-streams|_2\.\d+)$/, "org.apache.kafka"],
  [/^lucene-/, "org.apache.lucene"],
  [/^solr-/, "org.apache.solr"],
  [/^elasticsearch$/, "org.elasticsearch"],
  [/^bc(?:prov|pkix|pg|mail|util|tls)-/, "org.bouncycastle"],
  [/^kotlin-(?:stdlib|reflect)/, "org.jetbrains.kotlin"],
  [/^postgresql$/, "org.postgresql"],
  [/^h2$/, "com.h2database"],
  [/^ant$/, "org.apache.ant"],
  [/^log4j$/, "log4j"],
  [/^log4j-(?:api|core)$/, "org.apache.logging.log4j"],
];

/** Libraries that are recognised by their classes, since a repacked jar may have lost their metadata. */
const KNOWN_BY_CLASSES = [
  { folder: "org/apache/logging/log4j/core/lookup/", group: "org.apache.logging.log4j", name: "log4j-core" },
];

export function mavenComponent({ group, name, version }: Artifact): Component {
  return purlComponent("maven", group ? `${group}:${name}` : name, version);
}

export function pomPropertiesOf(text: string): Artifact {
  const value = (key: string): string => new RegExp(`^${key}[ \t]*[=:](.*)`, "m").exec(text)?.[1]?.trim() ?? "";
  return { group: value("groupId"), name: value("artifactId"), version: value("version") };
}

export function artifactsOf(contents: JarContents): Artifact[] {
  const own = ownArtifact(contents);
  const poms = contents.poms.filter(({ name }) => name !== "");
  // A jar may hold only the pom.properties of what it bundles, or be renamed and hold only its own.
  const isListed = poms.some(({ name, version }) => name === own.name || (version === own.version && !own.group)) ||
    (poms.length > 0 && own.version === "");
  const artifacts = isListed ? poms : [own, ...poms];
  const hidden = KNOWN_BY_CLASSES.filter(({ folder, name }) =>
    !artifacts.some((each) => each.name === name) && [...contents.classFolders].some((each) => each.endsWith(folder))
  );
  return [...artifacts, ...hidden.map(({ group, name }) => ({ group, name, version: "" }))];
}

function ownArtifact({ path, manifest }: JarContents): Artifact {
  const main = manifest.replace(/\r?\n /g, "");
  const header = (...names: string[]): string =>
    names.map((name) => new RegExp(`^${name}: *([^;\r\n]*)`, "mi").exec(main)?.[1]?.trim()).find(Boolean) ?? "";
  // A Jenkins plugin.
  if (header("Plugin-Version") && header("Short-Name")) {
    return { group: header("Group-Id"), name: header("Short-Name"), version: header("Plugin-Version") };
  }
  const stem = path.slice(path.lastIndexOf("/") + 1).replace(/\.[a-z]{3}$/i, "");
  // The version starts at the last number with a dot that follows a word, as in `log4j-1.2-api-2.17.1`.
  const [, named = stem, inName] = /^(.*[a-z]\d*(?:_2\.\d+)?)-(\d+\.\d.*)$/i.exec(stem) ??
    /^(.+?)-(\d[\d.]*)$/.exec(stem) ?? [];
  const stated = header("Implementation-Version", "Bundle-Version", "Specification-Version").split(" ")[0]!;
  const title = header("Implementation-Title");
  // Tomcat's own download calls them `catalina.jar` and `jasper.jar`.
  const isTomcats = title === "Apache Tomcat" && !named.startsWith("tomcat-");
  const name = isTomcats ? `tomcat-${named}` : named || title || header("Bundle-SymbolicName") || "(no name)";
  const version = inName ?? (/^\d/.test(stated) ? stated : "");
  return {
    group: groupInPath(path, name, version) ?? GROUPS.find(([names]) => names.test(name))?.[1] ?? "",
    name,
    version,
  };
}

/** Maven's and Gradle's caches keep a jar under its group. */
function groupInPath(path: string, name: string, version: string): string | undefined {
  const end = path.lastIndexOf(`/${name}/${version}/`);
  return end < 0
    ? undefined
    : /(?:\.m2\/repository|files-2\.1)\/(.+)/.exec(path.slice(0, end))?.[1]?.replaceAll("/", ".");
}
