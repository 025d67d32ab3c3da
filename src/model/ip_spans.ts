import { compareValues } from "../base/mod.ts";
import type { Address, Span } from "./ip_address.ts";

/** A span and what is known of it. */
export interface Labelled<T> extends Span {
  label: T;
}

/**
 * Turns spans that may overlap into ones that don't, in order. Where they overlap, the one that starts later wins, then
 * the narrower, then the greater label, so the order that they came in never matters.
 */
export function flattenSpans(spans: Labelled<string>[]): Labelled<string>[] {
  const sorted = [...spans].sort((a, b) =>
    compareValues(a.first, b.first) || compareValues(b.last, a.last) || compareValues(a.label, b.label)
  );
  const flat: Labelled<string>[] = [];
  const open: Labelled<string>[] = [];
  let next = 0n;
  const emitBefore = (end: Address | undefined): void => {
    while (open.length > 0 && (end === undefined || next < end)) {
      const top = open.at(-1)!;
      const last = end === undefined || top.last < end ? top.last : end - 1n;
      if (next <= last) {
        flat.push(next === top.first && last === top.last ? top : { first: next, last, label: top.label });
        next = last + 1n;
      }
      if (top.last < next) open.pop();
    }
  };
  for (const span of sorted) {
    emitBefore(span.first);
    next = span.first;
    open.push(span);
  }
  emitBefore(undefined);
  return flat;
}
