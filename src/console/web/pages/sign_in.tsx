import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { request } from "../lib/api.ts";
import { useAction } from "../lib/calls.ts";
import { submitted } from "../lib/route.ts";
import { Loaded } from "../parts/outcome.tsx";
import { Notice } from "../parts/text.tsx";

export function SignIn({ reason, onKey }: { reason?: string; onKey(key: string): void }): JSX.Element {
  const [outcome, run] = useAction();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = "Sign in · Redoubt";
    field.current?.focus();
  }, []);
  const submit = (event: Event): void => {
    const { key = "" } = submitted(event);
    run(async () => {
      if (!/^[!-~]+$/.test(key)) throw new Error("That is not an API key. One looks like rdt_v1_ and 24 characters.");
      await request(key, "/key");
      onKey(key);
    });
  };
  return (
    <main class="sign-in">
      <form onSubmit={submit}>
        <h1>
          <img src="icon.svg" alt="" /> Redoubt
        </h1>
        <label>
          API key
          <input ref={field} name="key" type="password" autocomplete="off" placeholder="rdt_v1_…" required />
        </label>
        {reason && outcome.state === "idle" && <Notice tone="bad">{reason}</Notice>}
        <Loaded outcome={outcome} waiting="Signing in…" />
        <button type="submit">Sign in</button>
        <small>
          The operator makes keys with <code>redoubt key create</code>. Yours is kept until this tab closes.
        </small>
      </form>
    </main>
  );
}
