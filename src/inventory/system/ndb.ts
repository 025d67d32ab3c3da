/** rpm's own database format, which SUSE uses: pages of slots, each of which points to a blob. */
import type { Buffer } from "node:buffer";
import { invalid } from "../errors.ts";
import type { ByteSource } from "../tree/bytes.ts";

const PAGE_SIZE = 4096;
const HEADER_SIZE = 32;
/** The size of a slot and of a blob's header, and the unit of a blob's position. */
const BLOCK = 16;

export function isNdb(start: Buffer): boolean {
  return start.toString("latin1", 0, 8) === "RpmP\0\0\0\0";
}

export function* ndbBlobs(source: ByteSource): Generator<Buffer> {
  const slots = source.read(0, source.read(12, 4).readUInt32LE() * PAGE_SIZE);
  if (slots.length === 0) throw damaged("it has no slots");
  let room = source.size;
  for (let at = HEADER_SIZE; at < slots.length; at += BLOCK) {
    if (slots.toString("latin1", at, at + 4) !== "Slot") throw damaged(`there is no slot at byte ${at}`);
    const [id, start] = [slots.readUInt32LE(at + 4), slots.readUInt32LE(at + 8) * BLOCK];
    if (id === 0) continue;
    const header = source.read(start, BLOCK);
    if (header.toString("latin1", 0, 4) !== "BlbS" || header.readUInt32LE(4) !== id) {
      throw damaged(`package ${id} is missing`);
    }
    const length = header.readUInt32LE(12);
    if ((room -= length) < 0) throw damaged("its packages overlap");
    yield source.read(start + BLOCK, length);
  }
}

function damaged(fault: string): Error {
  return invalid(`The NDB database is damaged: ${fault}.`);
}
