import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { addressesIn, type AdvisoryRecord, type List } from "../../../model/mod.ts";
import { type Query, withQuery } from "../lib/api.ts";
import { useCall, valueOf } from "../lib/calls.ts";
import { flawLink, isCveId, link, submitted, useRoute } from "../lib/route.ts";
import { useKnowsKev, useRole, useSession } from "../lib/session.ts";
import { count } from "../lib/words.ts";
import { Loaded, WithRole } from "../parts/outcome.tsx";
import { type Column, Table, TopRows } from "../parts/table.tsx";
import { Empty, FlawLink, Score, Section, Signals, Title } from "../parts/text.tsx";
import { COMPONENT_COLUMNS } from "./components.tsx";
import { CVE_COLUMNS } from "./cves.tsx";
import { SYSTEM_COLUMNS } from "./systems.tsx";

const TOP = 10;

const ADVISORY_COLUMNS: Column<AdvisoryRecord>[] = [
  ["Advisory", ({ advisory_id }) => <FlawLink id={advisory_id} />, "tight"],
  ["Severity", (advisory) => [<Score key="score" {...advisory} />, <Signals key="signals" {...advisory} />], "tight"],
  ["Summary", ({ summary }) => summary],
];

/** Where text leads. An id or an address has one meaning, and anything else is searched for everywhere. */
function targetOf(text: string): string {
  // Word processors turn an id's hyphens into dashes.
  const id = text.replace(/\p{Pd}/gu, "-").toUpperCase();
  if (isCveId(id)) return flawLink(id);
  if (/^CWE-\d+$/.test(id)) return link("cves", { cwe_id: id });
  return addressesIn(text).size > 0 && !isProductVersion(text)
    ? link("address", { ip: text })
    : link("search", { q: text });
}

/** Words before one dotted number, as in `BIG-IP 15.1.0.2`, are more likely a product and its version. */
function isProductVersion(text: string): boolean {
  return /^[a-z][a-z -]*\s\d+(\.\d+){3}$/i.test(text);
}

/** `onRepeat` is for a search that leads to the page that is open, which must then ask anew. */
export function SearchBox({ onRepeat }: { onRepeat(): void }): JSX.Element {
  const { page, query } = useRoute();
  const field = useRef<HTMLInputElement>(null);
  const searched = page === "search" ? query.q ?? "" : "";
  useEffect(() => void (searched && (field.current!.value = searched)), [searched]);
  useEffect(() => {
    const focus = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, select")) return;
      event.preventDefault();
      field.current!.focus();
      field.current!.select();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  const search = (event: Event): void => {
    const { q } = submitted(event);
    if (!q) return;
    if (targetOf(q) === location.hash) onRepeat();
    else location.hash = targetOf(q);
  };
  return (
    <form role="search" onSubmit={search}>
      <input
        ref={field}
        type="search"
        name="q"
        aria-label="Search"
        placeholder="Search for a CVE, advisory, product, system or address"
        spellcheck={false}
        autocomplete="off"
      />
    </form>
  );
}

export function SearchPage(): JSX.Element {
  const { q = "" } = useRoute().query;
  const { sandbox } = useSession().key;
  const [mayRead, knowsKev] = [useRole("read"), useKnowsKev()];
  return (
    <>
      <Title text={q ? `Search: ${q}` : "Search"} />
      {!q ? <Empty>Type into the search box above.</Empty> : (
        <>
          {!sandbox && /^[a-z]+-[\w:.-]*\d[\w:.-]*$|^GHSA-/i.test(q) && <Advisory id={q} />}
          {addressesIn(q).size > 0 && (
            <p>
              <a href={link("address", { ip: q })}>Look it up as an address</a>
            </p>
          )}
          {mayRead && (
            <Matches
              title="Systems"
              page="systems"
              path="/systems"
              filter={{ q }}
              columns={SYSTEM_COLUMNS}
            />
          )}
          {mayRead && (
            <Matches
              title="Installed"
              page="components"
              path="/components"
              filter={{ name: q }}
              columns={COMPONENT_COLUMNS}
            />
          )}
          {/* CVEs come by highest id, which would bury an older one that is under attack. */}
          {knowsKev && (
            <Matches
              title="Known exploited"
              page="cves"
              path="/cve"
              filter={{ q, cisa_kev: true }}
              columns={CVE_COLUMNS}
            />
          )}
          <Matches title="CVEs" page="cves" path="/cve" filter={{ q }} columns={CVE_COLUMNS} />
          <WithRole role="read" to="search the site's systems and components" />
        </>
      )}
    </>
  );
}

function Matches<Row>(
  { title, page, path, filter, columns }: {
    title: string;
    page: string;
    path: string;
    filter: Query;
    columns: Column<Row>[];
  },
): JSX.Element {
  const outcome = useCall<List<Row>>(withQuery(path, { ...filter, limit: TOP }));
  const total = valueOf(outcome)?.total;
  if (total === 0) return <p class="faint">{title}: nothing found.</p>;
  return (
    <Section title={total ? `${title} (${count(total)})` : title} more={link(page, filter)}>
      <TopRows label={title} columns={columns} outcome={outcome} empty="" />
    </Section>
  );
}

function Advisory({ id }: { id: string }): JSX.Element {
  return (
    <Loaded outcome={useCall<AdvisoryRecord>(`/advisory/${encodeURIComponent(id)}`)} absent={() => null}>
      {(advisory) => <Table label="Advisory" columns={ADVISORY_COLUMNS} rows={[advisory]} />}
    </Loaded>
  );
}
