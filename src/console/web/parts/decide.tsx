/** Making decisions on findings, and taking them back. */
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { DecisionRow, DecisionStatus, FindingRow } from "../../../model/mod.ts";
import { type ApiError, jsonOf } from "../lib/api.ts";
import { useAction } from "../lib/calls.ts";
import { idOf } from "../lib/scans.ts";
import { useClient } from "../lib/session.ts";
import { plural, spoken } from "../lib/words.ts";
import { Choice, Dialog, Field } from "./forms.tsx";
import { Loaded } from "./outcome.tsx";
import { Notice } from "./text.tsx";

const STATUSES: Record<DecisionStatus, string> = {
  investigating: "Investigating: it stays open",
  not_affected: "Not affected: the flaw cannot be used here",
  false_positive: "False positive: the match is wrong",
  accepted: "Accepted risk, until a date",
};

/** OpenVEX's justifications. */
const JUSTIFICATIONS = [
  "component_not_present",
  "vulnerable_code_not_present",
  "vulnerable_code_not_in_execute_path",
  "vulnerable_code_cannot_be_controlled_by_adversary",
  "inline_mitigations_already_exist",
];

export interface Made {
  decisions: DecisionRow[];
  /** Why the rest were not made. */
  problem?: string;
}

/** One request for each distinct decision: under a wide scope, many rows come to the same one. */
function requestsFor(rows: FindingRow[], { scope, versions, ...fields }: Record<string, string>): string[] {
  const requests = rows.map((row) => ({
    ...fields,
    id: idOf(row),
    package: row.slug,
    version: versions === "installed" ? row.version : undefined,
    system: scope === "system" ? row.system : undefined,
  }));
  return [...new Set(requests.map((request) => JSON.stringify(request)))];
}

export function Decide(
  { rows, onDone, onClose }: { rows: FindingRow[]; onDone(made: Made): void; onClose(): void },
): JSX.Element {
  const { send, changed } = useClient();
  const [outcome, run] = useAction();
  const [status, setStatus] = useState("investigating");
  const [scope, setScope] = useState("system");
  const systems = [...new Set(rows.map(({ system }) => system))];
  const decide = async (fields: Record<string, string>): Promise<void> => {
    const made: Made = { decisions: [] };
    try {
      for (const body of requestsFor(rows, fields)) {
        made.decisions.push(await jsonOf(await send("/decisions", { method: "POST", body })));
      }
    } catch (error) {
      if (made.decisions.length === 0) throw error;
      made.problem = (error as ApiError).message;
    }
    changed();
    onDone(made);
  };
  const scopes = {
    system: systems.length === 1 ? `Only ${systems[0]}` : `Only these ${systems.length} systems`,
    tag: "Every system with a tag",
    site: "The whole site, and systems added later",
  };
  const justifications = { "": "none", ...Object.fromEntries(JUSTIFICATIONS.map((name) => [name, spoken(name)])) };
  const subject = rows.length === 1 ? `${idOf(rows[0]!)} in ${rows[0]!.slug}` : plural(rows.length, "finding");
  return (
    <Dialog
      title={`Decide on ${subject}`}
      action="Save"
      onSubmit={(form) => run(() => decide(form))}
      onClose={onClose}
    >
      <Choice label="Decision" name="status" options={STATUSES} onChoose={setStatus} />
      {status === "not_affected" && <Choice label="Justification" name="justification" options={justifications} />}
      <Choice label="Scope" name="scope" options={scopes} onChoose={setScope} />
      {scope === "tag" && <Field label="Tag" name="tag" required />}
      <Choice
        label="Versions"
        name="versions"
        options={{ installed: "Only the installed one", any: "Every version" }}
      />
      <label>
        Reason
        <textarea name="reason" required maxLength={4000} rows={3} />
      </label>
      <Field label="Expires" name="expires" type="date" required={status === "accepted"} />
      <Loaded outcome={outcome} waiting="Saving…" />
    </Dialog>
  );
}

/** Takes the focus, since the rows that had it may have left the list. */
export function Decided({ decisions, problem }: Made): JSX.Element {
  const place = useRef<HTMLDivElement>(null);
  useEffect(() => place.current!.focus(), []);
  const covered = decisions.reduce((sum, { findings }) => sum + findings, 0);
  return (
    <div ref={place} tabIndex={-1}>
      <Notice tone={problem ? "bad" : covered > 0 ? "good" : "warn"}>
        Saved {plural(decisions.length, "decision")}, covering {plural(covered, "finding")}.{" "}
        {problem && `The rest were not saved: ${problem} `}
        <Undo decisions={decisions} />
      </Notice>
    </div>
  );
}

export function Undo({ decisions }: { decisions: DecisionRow[] }): JSX.Element {
  const { send, changed } = useClient();
  const [outcome, run] = useAction();
  // After a failure, another try goes on from where this one stopped.
  const left = useRef([...decisions]).current;
  const undo = async (): Promise<void> => {
    for (; left[0]; left.shift()) await send(`/decisions/${left[0].decision_id}`, { method: "DELETE" });
  };
  if (outcome.state === "ready") return <b>Undone.</b>;
  return (
    <>
      <button type="button" class="quiet" onClick={() => run(() => undo().finally(changed))}>Undo</button>
      <Loaded outcome={outcome} waiting="Undoing…" />
    </>
  );
}
