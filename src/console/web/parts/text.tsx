/** Small pieces of a page. Everything from the API goes in as text, never as markup. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Severity } from "../../../model/mod.ts";
import { flawLink, link, systemLink } from "../lib/route.ts";
import { count } from "../lib/words.ts";

export type Children = { children: ComponentChildren };
export type Tone = "good" | "warn" | "bad" | "plain";

/** Takes the focus when a page opens, so that the keyboard and screen readers start from its top. */
export function Title({ text, children }: Partial<Children> & { text: string }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${text} · Redoubt`;
    heading.current?.focus({ preventScroll: true });
  }, [text]);
  return (
    <div class="title">
      <h1 ref={heading} tabIndex={-1}>{text}</h1>
      {children}
    </div>
  );
}

export function Section({ title, more, children }: Children & { title: string; more?: string }): JSX.Element {
  return (
    <section>
      <div class="title">
        <h2>{title}</h2>
        {more && <a href={more} aria-label={`See all: ${title}`}>See all</a>}
      </div>
      {children}
    </section>
  );
}

export function Notice({ tone, children }: Children & { tone: Tone }): JSX.Element {
  return <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>{children}</div>;
}

export function Empty({ children }: Children): JSX.Element {
  return <p class="empty" role="status">{children}</p>;
}

/** One warning is shown. Several are folded, so that they don't push the findings off the screen. */
export function Warnings({ warnings }: { warnings: string[] }): JSX.Element {
  if (warnings.length < 2) return <>{warnings[0] && <Notice tone="warn">{warnings[0]}</Notice>}</>;
  return (
    <details class="notice warn">
      <summary>{warnings.length} warnings. The first: {warnings[0]}</summary>
      <ul>{warnings.slice(1).map((warning) => <li key={warning}>{warning}</li>)}</ul>
    </details>
  );
}

export function Tag({ tone = "plain", children }: Children & { tone?: Tone }): JSX.Element {
  return <span class={`tag ${tone}`}>{children}</span>;
}

/** A line with a fainter one below it. */
export function Noted({ note, children }: Children & { note: ComponentChildren }): JSX.Element {
  return <>{children}{note && <small>{note}</small>}</>;
}

/** An unscored flaw is not a harmless one, so it is not shown as "none". */
export function Score({ cvss = null, severity }: { cvss?: number | null; severity: Severity }): JSX.Element {
  const name = severity.toLowerCase();
  if (cvss === null && severity === "NONE") return <Tag>unscored</Tag>;
  return <span class={`tag ${name}`}>{cvss?.toFixed(1)} {name}</span>;
}

export function Signals(flaw: { cisa_kev?: boolean; has_exploit?: boolean; malicious?: boolean }): JSX.Element {
  return (
    <>
      {flaw.malicious && <Tag tone="bad">malicious</Tag>}
      {flaw.cisa_kev && <Tag tone="bad">KEV</Tag>}
      {flaw.has_exploit && <Tag tone="warn">exploit</Tag>}
    </>
  );
}

export function FlawLink({ id }: { id: string }): JSX.Element {
  return <a class="id" href={flawLink(id)}>{id}</a>;
}

export function FlawLinks({ ids }: { ids: string[] }): JSX.Element {
  return <>{ids.map((id, at) => [at > 0 && ", ", <FlawLink key={id} id={id} />])}</>;
}

/** The first few systems of `total`. `more` leads to the rest. */
export function SystemLinks(
  { names, total = names.length, more }: { names: string[]; total?: number; more?: string },
): JSX.Element {
  const shown = names.slice(0, 3);
  return (
    <>
      {shown.map((name, at) => [at > 0 && ", ", <a key={name} href={systemLink(name)}>{name}</a>])}
      {total > shown.length && [" and ", <a key="more" href={more}>{count(total - shown.length)} more</a>]}
    </>
  );
}

export function TagLinks({ tags }: { tags: string[] }): JSX.Element {
  return <>{tags.map((tag) => <a key={tag} class="tag plain" href={link("systems", { tag })}>{tag}</a>)}</>;
}

/** A link only if it is a web address; anything else is shown and not followed. */
export function Outside({ url }: { url: string }): JSX.Element {
  return /^https?:\/\//i.test(url) ? <a href={url} target="_blank" rel="noreferrer">{url}</a> : <>{url}</>;
}

export function Lines({ lines, none }: { lines: ComponentChildren[]; none: string }): JSX.Element {
  return <>{lines.length > 0 ? lines.map((line, at) => <div key={at}>{line}</div>) : none}</>;
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl>
      {Object.entries(facts).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value || <span class="faint">unknown</span>}</dd>
        </div>
      ))}
    </dl>
  );
}

export type Tile = [value: number | "unknown", label: string, tone?: Tone, href?: string];

export function Tiles({ tiles }: { tiles: Tile[] }): JSX.Element {
  return (
    <ul class="tiles">
      {tiles.map(([value, label, tone, href]) => {
        const text = [<b key="value">{value === "unknown" ? value : count(value)}</b>, " ", label];
        return (
          <li key={label} class={value === "unknown" ? "warn" : value > 0 ? tone : undefined}>
            {href && value !== "unknown" ? <a href={href}>{text}</a> : <span>{text}</span>}
          </li>
        );
      })}
    </ul>
  );
}
