/** The report on a site. Its first page is for a manager, and the rest for those who do the work. */
import {
  type DecisionRow,
  type FlawGroup,
  type SiteReport,
  some,
  type SystemRow,
  type Top,
  type UpgradeGroup,
} from "../../model/mod.ts";
import { severityOf } from "../rows.ts";
import { scopeWords, systemNames } from "../site_table.ts";
import { count } from "../summary.ts";
import { type Column, exploitation, id, page, rating, Section, Tiles, Warnings } from "./parts.tsx";
import { Trend } from "./trend.tsx";

/** Rows of each list on the first page. */
const HEADLINES = 5;

const FLAWS: Column<FlawGroup>[] = [
  ["Flaw", (row) => id(row.id)],
  ["Severity", (row) => rating(row.malicious ? "MALICIOUS" : severityOf(row))],
  ["Exploitation", exploitation],
  ["In", ({ packages }) => some(packages, 3)],
  ["Systems", systemNames],
  ["Fix", ({ has_fix, malicious }) => malicious ? "Remove it" : has_fix ? "Available" : "None known"],
];

const UPGRADES: Column<UpgradeGroup>[] = [
  ["Upgrade", ({ slug, version }) => `${slug} ${version}`],
  ["To", ({ upgrade_to }) => upgrade_to],
  ["Clears", ({ clears, cisa_kev }) => count(clears, "finding") + (cisa_kev > 0 ? `, ${cisa_kev} exploited` : "")],
  ["Systems", systemNames],
];

const SYSTEMS: Column<SystemRow>[] = [
  ["System", ({ name }) => name],
  ["Tags", ({ tags }) => tags.join(", ")],
  ["Malicious", ({ findings }) => findings.malicious || ""],
  ["Exploited", ({ findings }) => findings.cisa_kev],
  ["Critical", ({ findings }) => findings.critical],
  ["Open", ({ findings }) => findings.open],
  ["Triaged", ({ findings }) => findings.triaged],
  ["Unchecked", ({ unchecked }) => unchecked],
  ["Last report", ({ updated_at }) => id(updated_at.slice(0, 10))],
];

const DECISIONS: Column<DecisionRow>[] = [
  ["Flaw", (row) => id(row.id)],
  ["In", (row) => [row.package, row.version].filter(Boolean).join(" ")],
  ["Where", scopeWords],
  ["Decision", ({ status }) => status.replace("_", " ")],
  ["Reason", ({ reason }) => reason],
  ["By", ({ created_by }) => created_by],
  ["Until", ({ expires }) => expires && id(expires.slice(0, 10))],
  ["Findings", ({ findings }) => findings],
];

type Gap = [system: string, component: string, why: string];
const GAPS = ["System", "Component", "Why"].map((heading, at): Column<Gap> => [heading, (gap) => gap[at]]);

export function siteHtml(report: SiteReport): string {
  const { overview, urgent, upgrades, gaps, since, made_at } = report;
  const { findings, systems, stale_systems, unchecked, undecided, judged_with, has_kev_data } = overview;
  const first = <Row,>({ rows, total }: Top<Row>): Top<Row> => ({ rows: rows.slice(0, HEADLINES), total });
  const isLong = ({ total }: Top<unknown>): boolean => total > HEADLINES;
  const gapRows = gaps.rows.flatMap(({ name, unchecked_components, undecided_flaws }): Gap[] => [
    ...unchecked_components.map(({ slug, version, message }): Gap => [name, `${slug} ${version}`, message]),
    ...undecided_flaws.map(({ slug, version, ids, cisa_kev }): Gap => [
      name,
      `${slug} ${version}`,
      `These could not be judged${cisa_kev ? ", and one or more are exploited" : ""}: ${some(ids)}.`,
    ]),
  ]);
  const noneUrgent = has_kev_data
    ? "No open finding is known to be exploited or malicious."
    : "Unknown: the snapshot has no data on which flaws are exploited.";
  return page(
    `Vulnerability report: ${scopeWords(report)}`,
    <>
      <p class="faint">
        Made {made_at.slice(0, 16).replace("T", " ")} UTC{judged_with && `, from snapshot ${judged_with}`}.
      </p>
      <Warnings warnings={report.warnings} />
      <p class="lead">
        {systems === 0 ? "No system is kept here, so nothing was judged." : (
          `${count(systems, "system")} with ${
            count(findings.open, "open finding")
          }, of which ${findings.fixable} have a fix. ` +
          `New since ${since.slice(0, 10)}: ${count(report.new.total, "flaw")}.` +
          (findings.unverified > 0 ? ` This snapshot could not confirm ${findings.unverified} of the findings.` : "")
        )}
      </p>
      <Tiles
        tiles={[
          [has_kev_data ? findings.cisa_kev : "unknown", "known exploited", true],
          [findings.malicious, "malicious", true],
          [findings.critical, "critical"],
          [findings.triaged, "triaged"],
          [unchecked, "components not checked"],
          [undecided, "flaws not judged"],
          [stale_systems, "silent systems"],
        ]}
      />
      <Section title="What is urgent" columns={FLAWS} {...first(urgent)} none={noneUrgent} />
      <Section title="What is new" columns={FLAWS} {...first(report.new)} none="No open finding is new." />
      <Section
        title="The upgrades that clear most"
        columns={UPGRADES}
        {...first(upgrades)}
        none="No open finding has a fix."
      />
      <h2>The trend</h2>
      <Trend trend={overview.trend} today={made_at.slice(0, 10)} />
      <div class="rest">
        {isLong(urgent) && <Section title="Urgent flaws" columns={FLAWS} {...urgent} />}
        {isLong(report.new) && <Section title="New flaws" columns={FLAWS} {...report.new} />}
        {isLong(upgrades) && <Section title="Upgrades" columns={UPGRADES} {...upgrades} />}
        <Section title="Systems, the most urgent first" columns={SYSTEMS} {...report.systems} />
        <Section title="Systems that have gone silent" columns={SYSTEMS} {...report.stale} />
        <Section title="Decisions in force" columns={DECISIONS} {...report.decisions} none="There are none." />
        <Section title="What could not be checked" columns={GAPS} rows={gapRows} none="Every component was checked." />
        {gaps.total > 0 && (
          <p class="faint">
            These are not known to be clean. {count(gaps.total, "system")}{" "}
            in all; "redoubt systems show" lists all of each.
          </p>
        )}
      </div>
    </>,
  );
}
