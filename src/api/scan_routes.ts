import { z } from "zod";
import type { Appliance, Served } from "../appliance/mod.ts";
import { paced } from "../base/mod.ts";
import { isSmallText } from "../inventory/mod.ts";
import {
  type Inventory,
  pinQuerySchema,
  sbomQuerySchema,
  sbomSenderSchema,
  scanRequestSchema,
  scanResponseSchema,
  scanSenderSchema,
} from "../model/mod.ts";
import { answerToSend } from "../report/mod.ts";
import { scan, type ScanLimits } from "../scan/mod.ts";
import { type Body, type BodyReader, SMALL_BODY_BYTES } from "./body.ts";
import { liveSnapshot, requirePart, requirePinned } from "./data.ts";
import type { HeldAnswers } from "./held_answers.ts";
import { readQuery, validate } from "./input.ts";
import { JsonItems, parseBody } from "./json.ts";
import { JobQueue, MAX_WAIT_MS } from "./queue.ts";
import { noContent, Refused, type Reply } from "./reply.ts";
import { API_PREFIX, type Call, type Route } from "./route.ts";
import { claimSlot, inSlot } from "./slots.ts";
import { fileReader, requestedInventory } from "./uploaded_inventory.ts";

/** The slot that a key's SBOMs share when they name no system. It is too short to be anyone's fingerprint. */
const SHARED_SBOM_SLOT = "sbom";

const SMALL_SCANS_AT_ONCE = 3;
const LARGE_SCANS_AT_ONCE = 1;

/** What one request may cost. A larger inventory goes in batches. */
const REQUEST_LIMITS: ScanLimits = { findings: 200_000, comparisons: 10_000_000 };

/** Findings take memory, so a small body with more than these starts again as a large scan. */
const SMALL_SCAN_LIMITS: ScanLimits = { ...REQUEST_LIMITS, findings: 20_000 };

const sbomSchema = z.looseObject({}).describe("An SBOM or a lockfile, as JSON");

/** How a kind of scan gets its body, and where that has its fingerprint and its components. */
interface Reading {
  receive(): Promise<Body>;
  isSmall(bytes: Uint8Array): boolean;
  open(bytes: Uint8Array): { fingerprint: string; inventory(): Promise<Inventory> };
}

function requestReading(call: Call, bodies: BodyReader): Reading {
  return {
    receive: () => bodies.read(call),
    isSmall: (bytes) => bytes.length <= SMALL_BODY_BYTES,
    open(bytes): ReturnType<Reading["open"]> {
      const document = parseBody(bytes);
      return { ...validate(scanSenderSchema, document), inventory: () => paced(requestedInventory(document)) };
    },
  };
}

function fileReading(call: Call, bodies: BodyReader, fingerprint: string): Reading {
  const inventory = fileReader(call);
  return {
    receive: () => bodies.readFile(call),
    isSmall: isSmallText,
    open: (bytes) => ({ fingerprint, inventory: () => inventory(bytes) }),
  };
}

export function scanRoutes(
  appliance: Appliance,
  { bodies, answers }: { bodies: BodyReader; answers: HeldAnswers },
): Route[] {
  const small = new JobQueue(SMALL_SCANS_AT_ONCE, "scans are running", MAX_WAIT_MS.shortJob);
  const large = new JobQueue(LARGE_SCANS_AT_ONCE, "large scans are running");

  const run = async (call: Call, reading: Reading): Promise<Reply> => {
    // Checked now to spare the upload, and again later: a slow client must not hold a snapshot open.
    scannable(appliance, call);
    using body = await reading.receive();
    const job = async (limits: ScanLimits): Promise<Reply> => {
      const opened = reading.open(body.bytes);
      return await inSlot(call, opened.fingerprint, async () => {
        const inventory = await opened.inventory();
        return await judge(call, scannable(appliance, call), { inventory, limits, answers });
      });
    };
    try {
      if (reading.isSmall(body.bytes)) return await small.run(() => job(SMALL_SCAN_LIMITS));
    } catch (error) {
      if (!(error instanceof Refused && error.reply.code === "too_many_findings")) throw error;
    }
    return await large.run(() => answers.makeRoom(call).then(() => job(REQUEST_LIMITS)));
  };

  const common = { method: "POST", needs: "real_key", costsCredit: true } as const;
  const operation = {
    answer: scanResponseSchema,
    statuses: [400, 403, 408, 409, 413, 415, 422, 503],
    headers: { "X-Snapshot-Lacks": "kev, epss or both, if the snapshot was built without them" },
  };
  return [{
    ...common,
    path: `${API_PREFIX}/scan`,
    operation: {
      ...operation,
      id: "scan",
      summary: "Match components against the advisories",
      query: pinQuerySchema,
      body: scanRequestSchema,
    },
    answer: (call) => run(call, requestReading(call, bodies)),
  }, {
    ...common,
    path: `${API_PREFIX}/scan/sbom`,
    operation: {
      ...operation,
      id: "scanSbom",
      summary: "Match the components of an SBOM, a lockfile, a list or any other file that redoubt scan reads",
      query: sbomQuerySchema,
      body: [sbomSchema, "application/octet-stream"],
    },
    answer(call): Promise<Reply> {
      const { fingerprint = SHARED_SBOM_SLOT } = readQuery(sbomSenderSchema, call.url);
      const reading = fileReading(call, bodies, fingerprint);
      // The slot is known before the body here, so the lack of one is reported first.
      claimSlot(call, fingerprint).settle(false, 0);
      return run(call, reading);
    },
  }, {
    method: "POST",
    path: `${API_PREFIX}/scan/consent`,
    needs: "any_key",
    costsCredit: false,
    operation: { id: "consent", summary: "Does nothing; some scanners call it before each scan", statuses: [] },
    answer: noContent,
  }];
}

function scannable(appliance: Appliance, call: Call): Served {
  const served = liveSnapshot(appliance, call);
  requirePart(served.dataset.products, "affected versions to scan against");
  return served;
}

async function judge(
  call: Call,
  served: Served,
  { inventory, limits, answers }: { inventory: Inventory; limits: ScanLimits; answers: HeldAnswers },
): Promise<Reply> {
  requirePinned(call);
  const release = served.hold();
  const result = await served.warnings()
    .then((warnings) => scan(inventory, { dataset: served.dataset, warnings }, limits)).finally(release);
  const answer = await paced(answerToSend(result));
  const [results, advisories] = [new JsonItems(answer.results), new JsonItems(answer.advisories)];
  const reply = await answers.json({ ...answer, results, advisories }, call);
  if (served.lacks.length > 0) reply.headers["X-Snapshot-Lacks"] = served.lacks.join(", ");
  return reply;
}
