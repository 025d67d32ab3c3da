import { expect, test } from "vitest";
import { finding, outcome, print } from "./support.ts";

const TRIAGED = finding({
  cve_id: "CVE-2024-0002",
  cisa_kev: true,
  state: "triaged",
  decision: { status: "not_affected", reason: "The <script> is never loaded." },
});

/** The HTML under each heading. */
function sectionsOf(results) {
  const parts = print("html", outcome({ results })).split("<h2>").slice(1);
  return Object.fromEntries(parts.map((part) => [/^[A-Za-z ]+/.exec(part)[0].trim(), part]));
}

test("a triaged finding is in its own section and no other, with its decision as text", () => {
  const sections = sectionsOf([finding(), TRIAGED]);
  const holding = (id) => Object.keys(sections).filter((title) => sections[title].includes(id));
  expect(holding("CVE-2024-0002")).toEqual(["Triaged findings"]);
  expect(holding("CVE-2024-0001")).toEqual(["All findings"]);
  expect(sections["Triaged findings"]).toContain("not_affected: The &lt;script> is never loaded.");
});

test("with no decision there is no triaged section", () => {
  expect(Object.keys(sectionsOf([finding()]))).toEqual(expect.not.arrayContaining(["Triaged findings"]));
});
