/** The page of a CVE, or of an advisory that has none. */
import type { JSX } from "preact";
import type { AdvisoryRecord, CveRecord, CveRow, FindingRow, OwnKey } from "../../../model/mod.ts";
import { useCall, valueOf } from "../lib/calls.ts";
import { withQuery } from "../lib/api.ts";
import { link, useRoute } from "../lib/route.ts";
import { keptScans } from "../lib/scans.ts";
import { useKnowsKev, useRole, useSession } from "../lib/session.ts";
import { joined, moment, percent } from "../lib/words.ts";
import { FindingList } from "../parts/finding_list.tsx";
import { Loaded, WithRole } from "../parts/outcome.tsx";
import { Empty, Facts, Lines, Noted, Notice, Outside, Score, Section, Signals, Tag, Title } from "../parts/text.tsx";

const RULES = {
  sigma_rule: "Sigma rule",
  yara_rule: "YARA rule",
  elastic_rule: "Elastic rule",
  wazuh_rule: "Wazuh rule",
  poc_code: "Proof of concept",
};

const HIDDEN_RULES: Record<OwnKey["rules"], string> = {
  none: "detection rules and proof-of-concept code. Standard has YARA, Wazuh and Elastic rules, and Pro has all",
  standard: "Sigma rules and proof-of-concept code. Pro has them",
  pro: "",
};

export function CvePage(): JSX.Element {
  const id = useRoute().item.toUpperCase();
  const outcome = useCall<CveRecord>(`/cve/${encodeURIComponent(id)}`);
  const record = valueOf(outcome);
  return (
    <>
      <Title text={id} />
      <Loaded outcome={outcome} absent={(message) => <Empty>{message} It may be newer than this data.</Empty>}>
        {(record) => <Summary {...record} />}
      </Loaded>
      <Hits id={id} />
      {record && <Details {...record} />}
    </>
  );
}

export function AdvisoryPage(): JSX.Element {
  const { item: id } = useRoute();
  const absent = (): JSX.Element => (
    <Empty>
      No advisory without a CVE has this id. <a href={link("search", { q: id })}>Search for its CVE</a>.
    </Empty>
  );
  return (
    <>
      <Title text={id} />
      <Loaded outcome={useCall<AdvisoryRecord>(`/advisory/${encodeURIComponent(id)}`)} absent={absent}>
        {(advisory) => (
          <>
            <p>
              <Score {...advisory} /> <Signals {...advisory} />
            </p>
            <p class="description">{advisory.summary}</p>
            {advisory.aliases.length > 0 && <p class="faint">Also known as {advisory.aliases.join(", ")}.</p>}
          </>
        )}
      </Loaded>
      <Hits id={id} />
    </>
  );
}

function Hits({ id }: { id: string }): JSX.Element {
  const empty = (
    <>
      No kept system has a finding for it. That does not clear{" "}
      <a href={link("systems", { unchecked: true })}>what could not be judged</a>.
    </>
  );
  return (
    <Section title="Systems it hits">
      <WithRole role="read" to="see which systems this hits">
        <FindingList filter={{ id, state: "all" }} within="flaw" empty={empty} />
      </WithRole>
    </Section>
  );
}

/** The rating that a finding of an unscored CVE was shown with, whether in a scan or on a kept system. */
function useAdvisoryRating({ cve_id: id, cvss }: CveRecord): CveRow | undefined {
  const path = useRole("read") && cvss === null ? withQuery("/findings", { id, sort: "cvss", limit: 1 }) : undefined;
  const kept = valueOf(useCall<{ data: FindingRow[] }>(path))?.data ?? [];
  const rows = [...keptScans().flatMap(({ result }) => result?.results ?? []), ...kept];
  return rows.find((row): row is CveRow =>
    cvss === null && "cve_id" in row && row.cve_id === id && !!row.advisory_rating
  );
}

function Summary(record: CveRecord): JSX.Element {
  const rated = useAdvisoryRating(record);
  return (
    <>
      {record.rejected && <Notice tone="warn">This CVE was rejected. It never matches a scan.</Notice>}
      <p>
        <Score {...rated?.advisory_rating ?? record} /> <Signals {...record} />{" "}
        {record.has_patch && <Tag tone="good">fix available</Tag>}
        {rated && (
          <small>
            The CVE itself has no score. This is the rating of {rated.matched_by.advisory ?? "the advisory"}, from{" "}
            {rated.matched_by.source}.
          </small>
        )}
      </p>
      <p class="description">{record.description || "No source has described it yet."}</p>
    </>
  );
}

function Details(record: CveRecord): JSX.Element {
  const { pending_fields, backfilled_fields, logo_base64, cwe_id } = record;
  const { plan, rules } = useSession().key;
  const knowsKev = useKnowsKev();
  const logo = logo_base64.startsWith("data:image/png;") && <img class="logo" src={logo_base64} alt="" />;
  const kev = joined(
    "Yes",
    record.kev_date_added && `listed ${record.kev_date_added}`,
    record.kev_due_date && `action due ${record.kev_due_date}`,
    record.kev_ransomware && "used in ransomware campaigns",
  );
  return (
    <Section title="Details">
      <Facts
        facts={{
          "Vendor": record.vendor && (
            <>
              {logo}
              {record.vendor}
              {record.origin_country && `, ${record.origin_country}`} <Outside url={record.website} />
            </>
          ),
          "Affected": record.affected_version,
          "Patch": <Noted note={record.patch_details}>{record.patch_status}</Noted>,
          "Known exploited": record.cisa_kev ? kev : knowsKev && "Not in CISA's catalogue",
          "CVSS vector": record.cvss_vector && <code>{record.cvss_vector}</code>,
          "EPSS": !pending_fields.includes("epss") && `${percent(record.epss)} chance of exploitation in 30 days`,
          "Weakness": cwe_id && <a href={link("cves", { cwe_id })}>{cwe_id}</a>,
          "ATT&CK technique": record.mitre_tactic,
          "Public exploit": record.poc_url ? <Outside url={record.poc_url} /> : record.poc_status,
          "Nuclei template": record.nuclei_template || "None",
          "Shodan searches": (
            <Lines lines={record.shodan_dorks.map((dork) => <code key={dork}>{dork}</code>)} none="None" />
          ),
          "Other ids": record.aliases.join(", ") || "None",
          "References": <Lines lines={record.references.map((url) => <Outside key={url} url={url} />)} none="None" />,
          "Published": record.publish_date,
          "Changed here": moment(record.changed_at),
          "Pending upstream": pending_fields.join(", ") || "Nothing",
          "Backfilled": backfilled_fields.join(", ") || "Nothing",
        }}
      />
      {Object.entries(RULES).map(([field, label]) => {
        const text = record[field as keyof typeof RULES];
        return text && (
          <details key={field} class="card">
            <summary>{label}</summary>
            <pre tabIndex={0}>{text}</pre>
          </details>
        );
      })}
      {HIDDEN_RULES[rules] && <Notice tone="plain">The {plan} plan hides {HIDDEN_RULES[rules]}.</Notice>}
    </Section>
  );
}
