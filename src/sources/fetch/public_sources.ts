/** The built-in catalogue. Licences and credits are the readers' own. Every source is a bulk file: none is paged. */
import type { SourceInfo } from "../../model/mod.ts";
import { ADVISORY_FORMATS, MALWARE, SUSE } from "../advisories/mod.ts";
import { CISA_CSAF } from "../csaf/mod.ts";
import { CVE_LIST, EPSS, KEV, NVD } from "../cve/mod.ts";
import { END_OF_LIFE } from "../end_of_life.ts";
import { ENRICHMENT_SOURCES } from "../enrichment/mod.ts";
import { IP_FEEDS, type KnownFeed } from "../ip/mod.ts";
import { FIRST_MONTH, MONTH_NAMES, MSRC } from "../microsoft/mod.ts";
import { type Catalogue, type CatalogueFile, catalogueOf, type CatalogueSource } from "./catalogue.ts";

const RAW = "https://raw.githubusercontent.com";
const NVD_FEEDS = "https://nvd.nist.gov/feeds/json/cve/2.0/nvdcve-2.0";
const SECDB = "https://secdb.alpinelinux.org";
const SUSE_DATA = "https://ftp.suse.com/pub/projects/security";
/** The Debian releases that its advisories cover. The index of `testing` stands in for whichever comes next. */
const DEBIAN_SUITES = ["bullseye", "bookworm", "trixie", "testing"];
const CTID = `${RAW}/center-for-threat-informed-defense`;
const KEV_MAPPINGS = "attack-16.1/kev-07.28.2025/enterprise/kev-07.28.2025_attack-16.1-enterprise.json";

/** The least time between two downloads that a publisher asks for, in minutes. */
const MIN_INTERVALS: Record<string, number> = { spamhaus_drop: 60, dshield: 60, feodo: 5, threatfox: 5, urlhaus: 5 };

type Details = Partial<CatalogueSource> & Pick<CatalogueSource, "gives" | "files">;

function source({ id, licence, credit }: SourceInfo, details: Details): CatalogueSource {
  return { id, licence, credit, ...details };
}

function advisorySource(id: string): SourceInfo {
  return ADVISORY_FORMATS.find((format) => format.source.id === id)!.source;
}

function urls(...list: string[]): CatalogueFile[] {
  return list.map((url) => ({ url }));
}

/** A repository's newest commit. Only its data and licence are kept: its scripts and tests never reach the folder. */
function repository(name: string, ...data: string[]): CatalogueFile[] {
  const url = `https://github.com/${name}/archive/HEAD.tar.gz`;
  return [{ url, name: `${name.split("/")[1]}.tar.gz`, keep: [...data.map((glob) => `*/${glob}`), "*/LICENSE*"] }];
}

/** One export holds the records of several databases, and the build credits each record to its own. */
function osv(id: string, ecosystem: string, enabled = true): CatalogueSource {
  const url = `https://storage.googleapis.com/osv-vulnerabilities/${encodeURIComponent(ecosystem)}/all.zip`;
  return { id: `osv-${id}`, gives: `${ecosystem} advisories`, enabled, files: urls(url) };
}

function cveSources(): CatalogueSource[] {
  return [
    source(NVD, {
      gives: "CVE records, scores, CPE ranges",
      files: urls(`${NVD_FEEDS}-{2002..2026+}.json.gz`, `${NVD_FEEDS}-modified.json.gz`),
    }),
    source(CVE_LIST, {
      gives: "CVE records, CNAs' ranges, CISA's enrichment",
      files: repository("CVEProject/cvelistV5", "cves/**/CVE-*.json"),
    }),
    source(KEV, {
      gives: "CVEs known to be exploited",
      files: [{
        url: "https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json",
        // cisa.gov refuses many cloud hosts.
        mirrors: [`${RAW}/cisagov/kev-data/HEAD/known_exploited_vulnerabilities.json`],
      }],
    }),
    source(EPSS, {
      gives: "EPSS scores",
      files: urls("https://epss.empiricalsecurity.com/epss_scores-current.csv.gz"),
    }),
  ];
}

function advisorySources(): CatalogueSource[] {
  return [
    source(advisorySource("anchore-overrides"), {
      gives: "CPE ranges that NVD lacks",
      files: repository("anchore/nvd-data-overrides", "data/**.json"),
    }),
    osv("npm", "npm"),
    osv("pypi", "PyPI"),
    osv("maven", "Maven"),
    osv("go", "Go"),
    osv("crates", "crates.io"),
    osv("rubygems", "RubyGems"),
    osv("nuget", "NuGet"),
    osv("packagist", "Packagist"),
    osv("hex", "Hex"),
    osv("pub", "Pub"),
    osv("swift", "SwiftURL"),
    osv("github-actions", "GitHub Actions"),
    osv("debian", "Debian"),
    osv("almalinux", "AlmaLinux"),
    osv("rocky", "Rocky Linux"),
    // Each of these is far larger than the others, and of use only to sites that run it.
    osv("redhat", "Red Hat", false),
    osv("ubuntu", "Ubuntu", false),
    source(advisorySource("redhat-vex"), {
      gives: "Red Hat's fixed and unfixed flaws",
      enabled: false,
      files: [{
        url: "https://security.access.redhat.com/data/csaf/v2/vex-feed/archive_latest.txt",
        pointer: true,
        name: "vex.tar.zst",
      }],
    }),
    source({ ...SUSE, id: "osv-suse" }, {
      gives: "SUSE and openSUSE updates",
      files: urls(`${SUSE_DATA}/osv.tar.bz2`),
    }),
    source(advisorySource("suse-vex"), {
      gives: "SUSE's fixed and unfixed flaws",
      enabled: false,
      files: urls(`${SUSE_DATA}/csaf-vex.tar.bz2`),
    }),
    source(advisorySource("debian-tracker"), {
      gives: "Debian's flaws, and why some are not fixed",
      files: [{ url: "https://security-tracker.debian.org/tracker/data/json", name: "tracker.json" }],
    }),
    // Each ecosystem's OSV export holds these reports too.
    source(MALWARE, {
      gives: "Reports of malicious packages",
      enabled: false,
      files: repository("ossf/malicious-packages", "osv/malicious/**.json", "osv/withdrawn/**.json"),
    }),
    source(advisorySource("alpine-secdb"), {
      gives: "Alpine's fixed versions",
      files: ["main", "community"].flatMap((part) => [
        { url: `${SECDB}/v3.{3..23+}/${part}.json`, name: `v3.{n}-${part}.json` },
        { url: `${SECDB}/edge/${part}.json`, name: `edge-${part}.json` },
      ]),
    }),
    source(advisorySource("debian-packages"), {
      gives: "The source package of each Debian binary",
      files: DEBIAN_SUITES.map((suite) => ({
        url: `https://deb.debian.org/debian/dists/${suite}/main/binary-amd64/Packages.gz`,
        // A release moves there some time after its end.
        mirrors: [`https://archive.debian.org/debian/dists/${suite}/main/binary-amd64/Packages.gz`],
        name: `${suite}-Packages.gz`,
      })),
    }),
    source(advisorySource("alpine-packages"), {
      gives: "The origin of each Alpine package",
      files: ["main", "community"].map((part) => ({
        url: `https://dl-cdn.alpinelinux.org/alpine/v3.{20..23+}/${part}/x86_64/APKINDEX.tar.gz`,
        name: `v3.{n}-${part}-APKINDEX.tar.gz`,
        keep: ["APKINDEX"],
      })),
    }),
  ];
}

/** One month of every year. Microsoft's index spells one id in capitals. */
function msrcFiles(month: string, at: number): CatalogueFile[] {
  const file = (years: string, id = month): CatalogueFile => (
    { url: `https://api.msrc.microsoft.com/cvrf/v3.0/cvrf/{${years}}-${id}`, name: `{n}-${month}.xml` }
  );
  if (month === "Feb") return [file("2017..2017"), file("2018..2018", "FEB"), file("2019..2025+")];
  return [file(`${FIRST_MONTH.year + Number(at < FIRST_MONTH.month)}..2025+`)];
}

function publisherSources(): CatalogueSource[] {
  return [
    source(MSRC, {
      gives: "Fixed builds of Windows, Exchange, SQL Server, Office, Edge and .NET",
      headers: { Accept: "application/xml" },
      // Old months are revised, so all are asked for each time.
      files: MONTH_NAMES.flatMap(msrcFiles),
    }),
    source(CISA_CSAF, {
      gives: "Advisories for controllers and medical devices",
      files: repository("cisagov/CSAF", "csaf_files/OT/white/**.json"),
    }),
    source(END_OF_LIFE, {
      gives: "End-of-life dates",
      files: [{ url: "https://endoflife.date/api/v1/products/full", name: "products.json" }],
    }),
  ];
}

/** Exploit-DB, Metasploit and Nuclei keep attack code in their repositories, so only what describes it is kept. */
function enrichmentSources(): CatalogueSource[] {
  const { exploitdb, metasploit, nuclei, sigma, elastic, yara, wazuh, attack } = ENRICHMENT_SOURCES;
  return [
    source(exploitdb, {
      gives: "Links to exploits",
      files: urls("https://gitlab.com/exploit-database/exploitdb/-/raw/main/files_exploits.csv"),
    }),
    source(metasploit, {
      gives: "Links to modules",
      files: urls(`${RAW}/rapid7/metasploit-framework/master/db/modules_metadata_base.json`),
    }),
    source(ENRICHMENT_SOURCES["poc-in-github"], {
      gives: "Links to unvetted proofs of concept",
      restrictive: true,
      files: repository("nomi-sec/PoC-in-GitHub", "*/CVE-*.json"),
    }),
    source(nuclei, {
      gives: "Nuclei's template ids and Shodan searches",
      max_size_mb: 500,
      files: [
        ...repository("projectdiscovery/nuclei-templates", "**/cves/**.yaml")
          .map((file) => ({ ...file, yaml_keys: ["id", "info"] })),
        ...urls(`${RAW}/projectdiscovery/nuclei-templates/main/cves.json`),
      ],
    }),
    source(sigma, {
      gives: "Sigma rules",
      files: urls("https://github.com/SigmaHQ/sigma/releases/latest/download/sigma_all_rules.zip"),
    }),
    source(elastic, {
      gives: "Elastic rules",
      restrictive: true,
      files: repository("elastic/detection-rules", "rules/**.toml"),
    }),
    source(yara, { gives: "YARA rules", files: repository("Neo23x0/signature-base", "yara/*.yar") }),
    source(wazuh, { gives: "Wazuh rules", files: repository("wazuh/wazuh-ruleset", "rules/*.xml") }),
    source(attack, {
      gives: "ATT&CK tactics",
      files: [
        { url: `${CTID}/mappings-explorer/main/mappings/kev/${KEV_MAPPINGS}` },
        { url: `${CTID}/attack_to_cve/master/Att%26ckToCveMappings.csv`, name: "AttackToCveMappings.csv" },
      ],
    }),
  ];
}

function ipSource(feed: KnownFeed): CatalogueSource {
  return source(feed, {
    gives: feed.type ? `${feed.title} (${feed.type})` : feed.title,
    restrictive: feed.restrictive || undefined,
    min_interval_minutes: MIN_INTERVALS[feed.id],
    files: feed.downloads.map(({ url, file }) => url.endsWith(`/${file}`) ? { url } : { url, name: file }),
  });
}

export function publicCatalogue(): Catalogue {
  const ipSources = IP_FEEDS.filter((feed) => feed.downloads.length > 0).map(ipSource);
  return catalogueOf([
    ...cveSources(),
    ...advisorySources(),
    ...publisherSources(),
    ...enrichmentSources(),
    ...ipSources,
  ]);
}
