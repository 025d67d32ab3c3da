import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ImportedSystems, SystemDetail } from "../../../model/mod.ts";
import { type ApiError, jsonOf, withQuery } from "../lib/api.ts";
import { useAction } from "../lib/calls.ts";
import { link, submitted, useRoute } from "../lib/route.ts";
import { type Client, useClient, useRole } from "../lib/session.ts";
import { plural } from "../lib/words.ts";
import { Drop, Field, ReadingFields, Tabs } from "../parts/forms.tsx";
import { Loaded, WithRole } from "../parts/outcome.tsx";
import { Notice, SystemLinks, Title, Warnings } from "../parts/text.tsx";

type Fields = Record<string, string>;

const KINDS = [["", "One system", link("upload")], ["list", "An asset list", link("upload", { kind: "list" })]];

export function FirstSystem(): JSX.Element {
  return (
    <div class="card first">
      <h2>No system is kept yet</h2>
      <p>Keep a system's inventory here, and each new snapshot says whether it is hit.</p>
      <WithRole role="upload" to="add systems">
        <p class="actions">
          <a class="button" href={link("upload")}>Upload an inventory</a>
          <a href={link("upload", { kind: "list" })}>Upload an asset list of many hosts</a>
        </p>
      </WithRole>
      <p>Or run this on a host, with a key that has the role upload in REDOUBT_API_KEY:</p>
      <pre
        tabIndex={0}
      >redoubt scan --host --system NAME --server {location.origin + location.pathname.replace(/\/$/, "")}</pre>
    </div>
  );
}

export function UploadPage(): JSX.Element {
  const { kind = "" } = useRoute().query;
  return (
    <>
      <Title text="Upload" />
      <WithRole role="upload" to="add or update systems">
        <Tabs label="Kind of upload" tabs={KINDS} current={kind} />
        <UploadForm key={kind} isList={kind === "list"} />
      </WithRole>
    </>
  );
}

function UploadForm({ isList }: { isList: boolean }): JSX.Element {
  const client = useClient();
  const { system, part } = useRoute().query;
  const [files, setFiles] = useState<File[]>([]);
  const [reports, setReports] = useState<JSX.Element[]>([]);
  const [outcome, run] = useAction();
  const defaultPart = isList ? "assets" : "main";
  const uploadAll = async (fields: Fields): Promise<void> => {
    setReports([]);
    if (files.length === 0) throw new Error("Choose a file first.");
    if (files.length > 1 && (fields.part || new Set(files.map(({ name }) => name.toLowerCase())).size < files.length)) {
      throw new Error("These files would replace each other. Leave the part empty, and give each its own name.");
    }
    for (const file of files) {
      const part = fields.part || (files.length > 1 ? file.name : defaultPart);
      const report = await (isList ? uploadList : uploadOne)(client, file, { ...fields, part })
        .catch(({ message }: ApiError) => <Notice tone="bad">{file.name}: {message}</Notice>);
      setReports((reports) => [...reports, report]);
    }
    client.changed();
  };
  const submit = (event: Event): void => {
    const fields = submitted(event);
    run(() => uploadAll(fields));
  };
  return (
    <form onSubmit={submit}>
      <Drop label={files.map(({ name }) => name).join(", ") || "Drop files here, or choose them"} onFiles={setFiles}>
        {isList
          ? "A CSV file or workbook with columns for the host, vendor, product and version. Each host becomes a system."
          : "SBOMs, lockfiles, package lists, tables or image archives."}
      </Drop>
      <div class="fields top">
        {!isList && <Field label="System" name="system" defaultValue={system} required isWide />}
        <Field
          label="Tags"
          name="tags"
          hint="Separated by commas. They replace a system's tags, unless empty."
          isWide
        />
        <Field
          label="Part"
          name="part"
          defaultValue={part}
          placeholder={files.length > 1 ? "each file's name" : defaultPart}
          required={!!system && !part && files.length < 2}
          hint="What this part of the system held is replaced. Its other parts stay."
          isWide
        />
      </div>
      <ReadingFields />
      <p>
        <button type="submit">Upload</button>
      </p>
      {reports}
      <Loaded outcome={outcome} waiting="Uploading and judging…" />
    </form>
  );
}

function target(path: string, file: File, { system: _system, tags = "", ...query }: Fields): string {
  return withQuery(path, { ...query, filename: file.name, tag: tags.split(",").map((tag) => tag.trim()) });
}

async function uploadOne({ send }: Client, body: File, fields: Fields): Promise<JSX.Element> {
  const path = target(`/systems/${encodeURIComponent(fields.system!)}`, body, fields);
  const system = await jsonOf<SystemDetail>(await send(path, { method: "PUT", body, isSlow: true }));
  const { name, components, findings, unchecked, undecided, warnings } = system;
  return (
    <>
      <Notice tone={unchecked + undecided > 0 ? "warn" : "good"}>
        {body.name} is kept as the part {fields.part} of <Kept names={[name]} total={1} />, which has{" "}
        {plural(components, "component")}, {plural(findings.open, "open finding")},{" "}
        {plural(unchecked, "unchecked component")} and {plural(undecided, "undecided flaw")}.
      </Notice>
      <Warnings warnings={warnings} />
    </>
  );
}

async function uploadList({ send }: Client, body: File, fields: Fields): Promise<JSX.Element> {
  const answer = await send(target("/systems", body, fields), { method: "POST", body, isSlow: true });
  const { systems, system_names, warnings } = await jsonOf<ImportedSystems>(answer);
  return (
    <>
      <Notice tone="good">
        {body.name} is kept as {plural(systems, "system")}: <Kept names={system_names} total={systems} />.
      </Notice>
      <Warnings warnings={warnings} />
    </>
  );
}

/** A key that may only upload could not follow the links. */
function Kept({ names, total }: { names: string[]; total: number }): JSX.Element {
  if (useRole("read")) return <SystemLinks names={names} total={total} more={link("systems")} />;
  return <>{names.join(", ")}{total > names.length && " and more"}</>;
}
