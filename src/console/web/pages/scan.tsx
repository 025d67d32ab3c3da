import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { ScanResponse } from "../../../model/mod.ts";
import { type ApiError, jsonOf, withQuery } from "../lib/api.ts";
import { useAction } from "../lib/calls.ts";
import { link, useRoute, valuesOf } from "../lib/route.ts";
import { keepScans, keptScans, type Scan } from "../lib/scans.ts";
import { useClient, useSession } from "../lib/session.ts";
import { plural } from "../lib/words.ts";
import { Drop, ReadingFields, Tabs } from "../parts/forms.tsx";
import { Loaded } from "../parts/outcome.tsx";
import { Empty, Notice, Title } from "../parts/text.tsx";
import { ScanResults } from "./scan_results.tsx";

export function ScanPage(): JSX.Element {
  const { send } = useClient();
  const { sandbox } = useSession().key;
  const [scans, setScans] = useState(keptScans);
  const [outcome, run] = useAction();
  const form = useRef<HTMLFormElement>(null);
  const scanOne = async (body: File, options: Record<string, string>): Promise<Scan> => {
    const path = withQuery("/scan/sbom", { ...options, filename: body.name });
    const answer = await send(path, { method: "POST", body, isSlow: true });
    const knowsKev = !answer.headers.get("X-Snapshot-Lacks")?.includes("kev");
    return { name: body.name, result: await jsonOf<ScanResponse>(answer), knowsKev };
  };
  const scanAll = async (files: File[]): Promise<void> => {
    const options = valuesOf(form.current!);
    const done: Scan[] = [];
    location.replace(link("scan"));
    for (const file of files) {
      done.push(await scanOne(file, options).catch(({ message }: ApiError) => ({ name: file.name, problem: message })));
    }
    keepScans(done);
    setScans(done);
  };
  return (
    <>
      <Title text="Scan" />
      {sandbox && <Notice tone="plain">The sandbox key may not scan. It sees only demo CVEs.</Notice>}
      {outcome.state === "loading"
        ? <Loaded outcome={outcome} waiting="Scanning…" />
        : !sandbox && (
          <Drop label="Drop files here, or choose them" onFiles={(files) => run(() => scanAll(files))}>
            SBOMs, lockfiles, package lists, tables or image archives. The appliance does not keep them.
          </Drop>
        )}
      <form ref={form} hidden={sandbox} onSubmit={(event) => event.preventDefault()}>
        <ReadingFields />
      </form>
      {outcome.state !== "loading" && !sandbox && <Scans scans={scans} />}
    </>
  );
}

function Scans({ scans }: { scans: Scan[] }): JSX.Element {
  const { file } = useRoute().query;
  const read = scans.filter(({ result }) => result);
  const at = read[Number(file)] ? Number(file) : 0, shown = read[at];
  const tabs = read.map(({ name, result }, file) => [
    `${file}`,
    `${name}: ${plural(result!.results.length + result!.advisories.length, "finding")}`,
    link("scan", { file }),
  ]);
  return (
    <>
      {scans.length === 0 && <Empty>Nothing has been scanned in this tab yet.</Empty>}
      {scans.map(({ name, problem }, at) => problem && <Notice key={at} tone="bad">{name}: {problem}</Notice>)}
      {read.length > 1 && <Tabs label="Files" tabs={tabs} current={`${at}`} />}
      {shown && <ScanResults name={shown.name} result={shown.result!} knowsKev={shown.knowsKev!} />}
    </>
  );
}
