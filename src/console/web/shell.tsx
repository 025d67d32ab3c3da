/** What surrounds every page: the search box, the menu, the key, and warnings about the data. */
import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useRef, useState } from "preact/hooks";
import type { OwnKey, Status } from "../../model/mod.ts";
import { type Outcome, useCall, valueOf } from "./lib/calls.ts";
import { link, RouteContext, useLocation, useRoute } from "./lib/route.ts";
import { SessionContext, useClient } from "./lib/session.ts";
import { ago, joined, plural } from "./lib/words.ts";
import { AddressPage } from "./pages/address.tsx";
import { ComponentsPage } from "./pages/components.tsx";
import { CvesPage } from "./pages/cves.tsx";
import { DecisionsPage } from "./pages/decisions.tsx";
import { EventsPage } from "./pages/events.tsx";
import { FindingsPage } from "./pages/findings.tsx";
import { AdvisoryPage, CvePage } from "./pages/flaw.tsx";
import { OverviewPage } from "./pages/overview.tsx";
import { ScanPage } from "./pages/scan.tsx";
import { SearchBox, SearchPage } from "./pages/search.tsx";
import { StatusPage } from "./pages/status.tsx";
import { SystemPage } from "./pages/system.tsx";
import { SystemsPage } from "./pages/systems.tsx";
import { UploadPage } from "./pages/upload.tsx";
import { VexPage } from "./pages/vex.tsx";
import { Tabs } from "./parts/forms.tsx";
import { Loaded } from "./parts/outcome.tsx";
import { Empty, Notice, Title } from "./parts/text.tsx";

const POLL_MS = 30_000;

/** By the first part of the link. A page with a label is in the menu, and `item` shows one of its list. */
const PAGES: Record<string, { label?: string; view?: () => JSX.Element; item?: () => JSX.Element }> = {
  overview: { label: "Overview", view: OverviewPage },
  systems: { label: "Systems", view: SystemsPage, item: SystemPage },
  findings: { label: "Findings", view: FindingsPage },
  components: { label: "Components", view: ComponentsPage },
  decisions: { label: "Decisions", view: DecisionsPage },
  scan: { label: "Scan", view: ScanPage },
  cves: { label: "CVEs", view: CvesPage, item: CvePage },
  address: { label: "Addresses", view: AddressPage },
  status: { label: "Status", view: StatusPage },
  advisories: { item: AdvisoryPage },
  events: { view: EventsPage },
  search: { view: SearchPage },
  upload: { view: UploadPage },
  vex: { view: VexPage },
};
const MENU = Object.entries(PAGES).flatMap(([name, { label }]) => label ? [[name, label, link(name)]] : []);

/** `charges` counts the calls that may have cost a credit. */
export function Shell({ charges, onSignOut }: { charges: number; onSignOut(): void }): JSX.Element {
  const place = useLocation();
  const tick = useTick();
  const [repeats, setRepeats] = useState(0);
  const { changed } = useClient();
  const hasBalance = useRef(false);
  const [keyOutcome, key] = useLatest<OwnKey>("/key", `${tick} ${place.page} ${hasBalance.current && charges}`);
  hasBalance.current = typeof key?.credits_remaining === "number";
  const [statusOutcome, status] = useLatest<Status>(
    key && !key.sandbox ? "/status" : undefined,
    `${tick} ${place.page}`,
  );
  // Other people and new snapshots change the site too.
  useEffect(() => void (tick > 0 && changed()), [tick]);
  const route = { ...place, page: place.page || (key?.sandbox ? "cves" : "overview") };
  const isReady = key && (key.sandbox || status);
  const waitingFor = keyOutcome.state === "ready" ? statusOutcome : keyOutcome;
  return (
    <RouteContext.Provider value={route}>
      <header>
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" /> Redoubt
        </a>
        <SearchBox onRepeat={() => setRepeats(repeats + 1)} />
        {key && <span class="faint key">{describe(key)}</span>}
        <button type="button" class="quiet" onClick={onSignOut}>Sign out</button>
        <Tabs label="Main" tabs={MENU} current={route.page} />
      </header>
      <main>
        {(!isReady || waitingFor.state === "failed") && <Loaded<unknown> outcome={waitingFor} />}
        {isReady && (
          <SessionContext.Provider value={{ key, status }}>
            <Caveats own={key} status={status} />
            <Page key={`${repeats} ${route.page}/${route.item}`} />
          </SessionContext.Provider>
        )}
      </main>
    </RouteContext.Provider>
  );
}

function useTick(): number {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTick((tick) => tick + 1), POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return tick;
}

/** Also gives the last good answer, so that a failed poll does not take away a page and what was typed into it. */
function useLatest<T>(path: string | undefined, refresh: string): [Outcome<T>, T | undefined] {
  const outcome = useCall<T>(path, refresh);
  const last = useRef<T | undefined>(undefined);
  return [outcome, last.current = valueOf(outcome) ?? last.current];
}

function describe({ sandbox, name, plan, role, credits_remaining: credits }: OwnKey): string {
  if (sandbox) return "sandbox key";
  return joined(name, `${plan} plan`, role ?? "no role", credits !== null && `${plural(credits, "credit")} left`);
}

function Page(): JSX.Element {
  const { page, item } = useRoute();
  const [error] = useErrorBoundary();
  const View = Object.hasOwn(PAGES, page) ? PAGES[page]![item ? "item" : "view"] : undefined;
  if (View && !error) return <View />;
  return (
    <>
      <Title text={error ? "This page failed" : "No such page"} />
      <Empty>{error ? `${error}. Reload it to try again.` : "The link may have been cut short."}</Empty>
    </>
  );
}

/** Warnings about the data, which apply to every answer on a page. */
function Caveats({ own, status }: { own: OwnKey; status?: Status }): JSX.Element {
  const { page } = useRoute();
  if (!status) return <Notice tone="warn">The sandbox key sees only made-up demo records.</Notice>;
  const { snapshot, stale, last_import: last, systems, lacks } = status;
  const isBehind = snapshot && systems?.judged_with && systems.judged_with !== snapshot.id;
  const doubts = [
    !snapshot && "No snapshot is live, so nothing can be looked up or judged.",
    snapshot?.demo && "This is demo data. Never judge a real system by it.",
    snapshot?.signer_trusted === false && "The key that signed this data is no longer trusted.",
    stale && !snapshot?.demo && "The data is stale, so recent flaws and addresses may be missing.",
    lacks?.includes("kev") && "The snapshot has no KEV data, so which flaws are exploited is unknown.",
    isBehind && "The systems' findings still rest on an earlier snapshot.",
  ].filter(Boolean);
  const more = page !== "status" && <a href={link("status")}>See the status</a>;
  return (
    <>
      {(last?.outcome === "refused" || last?.outcome === "fell_back") && (
        <Notice tone="bad">
          {last.outcome === "refused" ? "The last import was refused" : "The appliance fell back to older data"}{" "}
          {ago(last.at)}. {last.message} {more}
        </Notice>
      )}
      {own.credits_remaining === 0 && (
        <Notice tone="bad">This key has no credits left, so lookups, scans and uploads are refused.</Notice>
      )}
      {/* The status page has the appliance's own words for these. */}
      {more && doubts.length > 0 && <Notice tone="warn">{doubts.join(" ")} {more}</Notice>}
    </>
  );
}
