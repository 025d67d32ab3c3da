/** The one place where waiting, failure, and what a key may not see are shown. */
import type { ComponentChildren, JSX } from "preact";
import type { Role } from "../../../model/mod.ts";
import { save } from "../lib/api.ts";
import { type Outcome, useAction } from "../lib/calls.ts";
import { useClient, useRole, useSession } from "../lib/session.ts";
import { type Children, Notice } from "./text.tsx";

interface LoadedProps<T> {
  outcome: Outcome<T>;
  waiting?: string;
  /** With this, a 404 is an answer and not a failure. */
  absent?: (message: string) => ComponentChildren;
  children?: (value: T) => ComponentChildren;
}

export function Loaded<T>({ outcome, waiting = "Loading…", absent, children }: LoadedProps<T>): JSX.Element | null {
  if (outcome.state === "ready") return <>{children?.(outcome.value)}</>;
  if (outcome.state !== "failed") {
    return outcome.state === "idle" ? null : <p class="waiting" role="status">{waiting}</p>;
  }
  const { error: { status, message }, retry } = outcome;
  if (status === 404 && absent) return <>{absent(message)}</>;
  const mayPass = status === 0 || status === 429 || status >= 500;
  return (
    <Notice tone="bad">
      {message} {mayPass && retry && <button type="button" class="quiet" onClick={retry}>Try again</button>}
    </Notice>
  );
}

/** Shows its content to a key that has the role, and to any other says what is hidden. */
export function WithRole({ role, to, children }: Partial<Children> & { role: Role; to: string }): JSX.Element {
  const { key } = useSession();
  if (useRole(role)) return <>{children}</>;
  if (key.sandbox) return <Notice tone="plain">The sandbox key may not {to}. It sees only demo CVEs.</Notice>;
  return (
    <Notice tone="plain">
      This key {key.role ? `has the role ${key.role}` : "has no role"}, so it may not {to}. That takes the role{" "}
      {role === "admin" ? role : `${role} or admin`}, which the operator gives with{" "}
      <code>redoubt key update {key.id} --role ROLE</code>.
    </Notice>
  );
}

/** A link can't carry the key, so the file is fetched and then saved. */
export function Download({ path, name, children }: Children & { path: string; name: string }): JSX.Element {
  const { send } = useClient();
  const [outcome, run] = useAction();
  const download = async (): Promise<void> => save(name, (await send(path, { isSlow: true })).content);
  return (
    <>
      <button type="button" class="quiet" onClick={() => run(download)}>{children}</button>
      <Loaded outcome={outcome} waiting="Writing the file…" />
    </>
  );
}
