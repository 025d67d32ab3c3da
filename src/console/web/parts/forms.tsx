import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { fieldsOf, relink, submitted, useRoute } from "../lib/route.ts";
import type { Children } from "./text.tsx";

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  isWide?: boolean;
  type?: "text" | "date" | "number";
  placeholder?: string;
  defaultValue?: string;
  required?: boolean;
  min?: string;
  max?: string;
}

export function Field({ label, hint, isWide, ...input }: FieldProps): JSX.Element {
  return (
    <label class={isWide ? "wide" : undefined}>
      {label}
      <input step={input.type === "number" ? "any" : undefined} spellcheck={false} {...input as object} />
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Choice(
  { label, name, options, onChoose }: {
    label: string;
    name: string;
    options: Record<string, string>;
    onChoose?(value: string): void;
  },
): JSX.Element {
  return (
    <label>
      {label}
      <select name={name} onChange={({ currentTarget }) => onChoose?.(currentTarget.value)}>
        {Object.entries(options).map(([value, text]) => <option key={value} value={value}>{text}</option>)}
      </select>
    </label>
  );
}

export const SEVERITY_OPTIONS = { "": "any", critical: "critical", high: "high", medium: "medium", low: "low" };

interface FiltersProps extends Children {
  /** The name and label of each box to tick. */
  switches?: Record<string, string>;
  action?: string;
  /** Stands beside the button. */
  extra?: JSX.Element;
  /** For a submit that leaves the link as it is. */
  onSubmit?(): void;
}

/** A form whose fields are the link's query. They are set only when the link changes, so typing is never undone. */
export function Filters({ children, switches, action = "Filter", extra, onSubmit }: FiltersProps): JSX.Element {
  const route = useRoute();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    for (const field of fieldsOf(form.current!)) {
      const value = route.query[field.name] ?? "";
      if (field.type === "checkbox") field.checked = value === "true";
      else field.value = field.type === "date" ? value.slice(0, 10) : value;
    }
  }, [JSON.stringify(route)]);
  const submit = (event: Event): void => {
    const target = relink(route, submitted(event));
    if (target === location.hash) onSubmit?.();
    else location.hash = target;
  };
  return (
    <form ref={form} class="fields" onSubmit={submit}>
      {children}
      {switches && (
        <div class="switches">
          {Object.entries(switches).map(([name, label]) => (
            <label key={name}>
              <input type="checkbox" name={name} value="true" /> {label}
            </label>
          ))}
        </div>
      )}
      <button type="submit">{action}</button>
      {extra}
    </form>
  );
}

export function Tabs({ label, tabs, current }: { label: string; tabs: string[][]; current: string }): JSX.Element {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(([name, text, href]) => (
        <a key={name} href={href} aria-current={name === current ? "page" : undefined}>{text}</a>
      ))}
    </nav>
  );
}

export function Drop(
  { label, onFiles, children }: Children & { label: string; onFiles(files: File[]): void },
): JSX.Element {
  const [isOver, setOver] = useState(false);
  const take = (files?: FileList | null): void => void (files?.length && onFiles([...files]));
  const drag = (over: boolean) => (event: DragEvent): void => {
    event.preventDefault();
    setOver(over);
    if (event.type === "drop") take(event.dataTransfer?.files);
  };
  const choose = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    take(currentTarget.files);
    // Otherwise choosing the same file again, after editing it, would do nothing.
    currentTarget.value = "";
  };
  return (
    <label class={isOver ? "drop over" : "drop"} onDragOver={drag(true)} onDragLeave={drag(false)} onDrop={drag(false)}>
      <input type="file" multiple onChange={choose} />
      <b>{label}</b>
      <small>{children}</small>
    </label>
  );
}

/** What some files don't say of themselves. They are the options of `redoubt scan`. */
export function ReadingFields(): JSX.Element {
  return (
    <details>
      <summary>Options for package lists and tables</summary>
      <div class="fields">
        <Field label="Release (--distro)" name="distro" placeholder="debian-12" isWide />
        <Field label="Vendor or ecosystem (--vendor)" name="vendor" placeholder="npm" isWide />
        <Field label="Column (--column)" name="column" placeholder="version=Firmware" isWide />
      </div>
    </details>
  );
}

/** Modal while it is drawn. The browser holds the focus inside it, and gives it back on Escape. */
export function Dialog(
  { title, onClose, onSubmit, action, children }: Children & {
    title: string;
    action: string;
    onSubmit(fields: Record<string, string>): void;
    onClose(): void;
  },
): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form onSubmit={(event) => onSubmit(submitted(event))}>
        <h2>{title}</h2>
        {children}
        <div class="actions">
          <button type="submit">{action}</button>
          <button type="button" class="quiet" onClick={() => dialog.current!.close()}>Cancel</button>
        </div>
      </form>
    </dialog>
  );
}
