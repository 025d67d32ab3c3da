/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { type JSX, render } from "preact";
import { useState } from "preact/hooks";
import { type ApiError, request } from "./lib/api.ts";
import { keepScans } from "./lib/scans.ts";
import { type Client, ClientContext } from "./lib/session.ts";
import { SignIn } from "./pages/sign_in.tsx";
import { Shell } from "./shell.tsx";

const KEY_ITEM = "redoubt.key";

function App(): JSX.Element {
  const [{ key, reason }, setState] = useState<{ key: string | null; reason?: string }>({
    key: sessionStorage.getItem(KEY_ITEM),
  });
  const signIn = (key: string): void => {
    keepScans([]);
    sessionStorage.setItem(KEY_ITEM, key);
    setState({ key });
  };
  const signOut = (reason?: string): void => {
    sessionStorage.clear();
    setState({ key: null, reason });
  };
  return key === null ? <SignIn reason={reason} onKey={signIn} /> : <SignedIn apiKey={key} signOut={signOut} />;
}

function SignedIn({ apiKey, signOut }: { apiKey: string; signOut(reason?: string): void }): JSX.Element {
  const [revision, setRevision] = useState(0);
  const [charges, setCharges] = useState(0);
  const send: Client["send"] = async (path, options) => {
    try {
      return await request(apiKey, path, options);
    } catch (error) {
      const { status, message } = error as ApiError;
      if (status === 401 && sessionStorage.getItem(KEY_ITEM) === apiKey) signOut(message);
      throw error;
    } finally {
      if (options?.body || /^\/(cve|ip|advisory)\b/.test(path)) setCharges((charges) => charges + 1);
    }
  };
  return (
    <ClientContext.Provider value={{ send, revision, changed: () => setRevision((revision) => revision + 1) }}>
      <Shell charges={charges} onSignOut={() => signOut()} />
    </ClientContext.Provider>
  );
}

// A file that misses the drop zone would replace the console in its tab.
for (const type of ["dragover", "drop"]) {
  addEventListener(
    type,
    (event) => (event as DragEvent).dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
}

render(<App />, document.getElementById("app")!);
