import { type CveFacts, type StoredCve, TECHNIQUE_ROLES } from "../../model/mod.ts";

const PUBLIC_FACING_APPLICATION = "T1190";

/** Model-labelled: the weaknesses whose exploitation is nearly always one technique. */
const CWES_OF_TECHNIQUE: Record<string, number[]> = {
  [PUBLIC_FACING_APPLICATION]: [22, 23, 89, 90, 98, 287, 288, 306, 502, 611, 643, 917, 918, 943, 1336],
  "T1059": [77, 78, 88, 94, 95], // Command and Scripting Interpreter
  "T1059.007": [79, 80], // JavaScript
  "T1204.001": [352, 601], // Malicious Link
  "T1505.003": [434], // Web Shell
  "T1068": [250, 269], // Exploitation for Privilege Escalation
  "T1078.001": [259, 798, 1392], // Default Accounts
  "T1110": [307, 521], // Brute Force
  "T1552": [256, 522], // Unsecured Credentials
  "T1040": [319], // Network Sniffing
  "T1557": [295, 297, 300], // Adversary-in-the-Middle
  "T1574": [426, 427], // Hijack Execution Flow
  "T1574.009": [428], // Path Interception by Unquoted Path
  "T1499": [400, 770, 835, 1333], // Endpoint Denial of Service
  "T1195": [506], // Supply Chain Compromise
};

const TECHNIQUE_OF_CWE = new Map(
  Object.entries(CWES_OF_TECHNIQUE).flatMap(([technique, cwes]) => cwes.map((cwe) => [`CWE-${cwe}`, technique])),
);

/** Sets `mitre_tactic` from MITRE's mappings, else from the record's weaknesses, which is named as backfilled. */
export function setTechnique(record: StoredCve, { technique: mappings }: CveFacts): void {
  const [mapped] = (mappings ?? []).toSorted((a, b) =>
    TECHNIQUE_ROLES.indexOf(a.role) - TECHNIQUE_ROLES.indexOf(b.role) ||
    Number(b.date > a.date) - Number(b.date < a.date)
  );
  if (mapped) return void (record.mitre_tactic = mapped.technique);
  // A flaw that needs local access or a victim's help is no way in through a public-facing service.
  const facesNetwork = !/\bAV:[^N]|\bUI:[^N]/.test(record.cvss_vector ?? "");
  const guessed = [record.cwe_id, ...record.cwe_ids].map((cwe) => TECHNIQUE_OF_CWE.get(cwe))
    .find((technique) => technique && (facesNetwork || technique !== PUBLIC_FACING_APPLICATION));
  if (!guessed) return;
  record.mitre_tactic = guessed;
  record.backfilled_fields.push("mitre_tactic");
}
