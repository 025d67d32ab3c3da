/** Java archives, and the archives inside them. */
import { codeOf, Pacer, quote } from "../../base/mod.ts";
import { decodeText, InflationBudget, readAtMost, type ZipMember, zipMembers } from "../../io/mod.ts";
import { invalid } from "../errors.ts";
import type { Extracted, Extractor } from "../extractor.ts";
import { problemOf } from "../problem.ts";
import { buffered, type ByteSource, memorySource, partOf, startOf } from "../tree/bytes.ts";
import { MAX_FILE_BYTES } from "../tree/target_file.ts";
import { artifactsOf, type JarContents, mavenComponent, pomPropertiesOf } from "./jar_identity.ts";

export const JAR_NAME = /\.(?:[jwes]ar|[hj]pi)$/i;
/** A `.rar` is a resource adapter only inside an ear. */
const NESTED_NAME = /\.(?:[jwesr]ar|[hj]pi)$/i;
const POM_PROPERTIES = /(?:^|\/)META-INF\/maven\/[^/]+\/[^/]+\/pom\.properties$/;
const MAX_NESTING = 8;
const MAX_NESTED_JARS = 20_000;
const MAX_METADATA_BYTES = 16 << 20;

interface Reading extends Required<Pick<Extracted, "components" | "unread">> {
  budget: InflationBudget;
  jars: number;
  pacer: Pacer;
}

export const jar: Extractor = {
  wants: ({ name }) => JAR_NAME.test(name),
  async extract(file) {
    const reading: Reading = {
      components: [],
      unread: [],
      budget: new InflationBudget(file.size),
      jars: 0,
      pacer: new Pacer(),
    };
    await readJar(buffered(file), [file.path], reading);
    return { components: reading.components, unread: reading.unread };
  },
};

/** What a jar leaves when it is unpacked, as a server does with a war. */
export const unpackedJar: Extractor = {
  wants: ({ name, path }) => name === "pom.properties" && POM_PROPERTIES.test(path),
  extract: (file) => ({ components: [mavenComponent(pomPropertiesOf(file.text()))] }),
};

/** `paths` leads from the file in the target to this archive. */
async function readJar(source: ByteSource, paths: string[], reading: Reading): Promise<void> {
  const contents: JarContents = { path: paths.at(-1)!, manifest: "", poms: [], classFolders: new Set() };
  for await (const member of zipMembers(withoutLauncher(source), reading.budget)) {
    if (reading.pacer.isDue) await reading.pacer.pause();
    const { name } = member;
    if (name.endsWith(".class")) contents.classFolders.add(name.slice(0, name.lastIndexOf("/") + 1));
    else if (/^META-INF\/MANIFEST\.MF$/i.test(name)) contents.manifest = await textOf(member);
    else if (POM_PROPERTIES.test(name)) contents.poms.push(pomPropertiesOf(await textOf(member)));
    else if (NESTED_NAME.test(name)) await readNested(member, [...paths, name], reading);
  }
  const locations = [locationOf(paths)].filter(Boolean);
  for (const artifact of artifactsOf(contents)) reading.components.push({ ...mavenComponent(artifact), locations });
}

async function readNested(member: ZipMember, paths: string[], reading: Reading): Promise<void> {
  if (paths.length > MAX_NESTING) throw new LimitError(`It nests archives more than ${MAX_NESTING} deep.`);
  if (++reading.jars > MAX_NESTED_JARS) throw new LimitError(`It holds over ${MAX_NESTED_JARS} archives.`);
  try {
    await readJar(memorySource(await bytesOf(member, MAX_FILE_BYTES)), paths, reading);
  } catch (error) {
    if (error instanceof LimitError || codeOf(error) === "input_bomb") throw error;
    reading.unread.push({ location: locationOf(paths), problem: problemOf(error) });
  }
}

/** Ends the reading of the outermost archive, where other faults cost only the archive that has them. */
class LimitError extends Error {}

/** Spring Boot puts a shell script before the archive, and may count positions from the script's end. */
function withoutLauncher(source: ByteSource): ByteSource {
  if (startOf(source, 2).toString() !== "#!") return source;
  const tailStart = Math.max(0, source.size - 0x10000 - 22);
  const tail = source.read(tailStart, source.size - tailStart);
  const end = tail.lastIndexOf("PK\x05\x06");
  const skipped = end < 0 ? 0 : tailStart + end - tail.readUInt32LE(end + 12) - tail.readUInt32LE(end + 16);
  return skipped > 0 ? partOf(source, skipped, source.size - skipped) : source;
}

function locationOf(paths: string[]): string {
  return paths.filter(Boolean).join("!/");
}

async function textOf(member: ZipMember): Promise<string> {
  return decodeText(await bytesOf(member, MAX_METADATA_BYTES));
}

async function bytesOf(member: ZipMember, maxBytes: number): Promise<Uint8Array> {
  const tooLarge = (): Error => invalid(`${quote(member.name)} is larger than ${maxBytes >> 20} MiB.`);
  if (member.size > maxBytes) throw tooLarge();
  const content = await member.content();
  return content instanceof Uint8Array ? content : await readAtMost(content, maxBytes, tooLarge);
}
