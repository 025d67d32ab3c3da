/** The place in the console is all in the link, as in `#/systems/web-1?tab=components&page=2`. */
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { type Query, withQuery } from "./api.ts";

export interface Route {
  page: string;
  item: string;
  query: Record<string, string | undefined>;
}

export const RouteContext = createContext<Route>({ page: "", item: "", query: {} });
export const useRoute = (): Route => useContext(RouteContext);

function parseRoute(hash: string): Route {
  const [, page = "", item = "", query = ""] = /^#\/([^/?]*)\/?([^?]*)\??(.*)$/.exec(hash) ?? [];
  // Unlike decodeURIComponent, this reads a link that was cut short.
  const decoded = new URLSearchParams(`item=${item.replace(/[+&]/g, encodeURIComponent)}`).get("item")!;
  return { page, item: decoded, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(page: string, query: Query = {}, item = ""): string {
  return withQuery(`#/${page}${item && `/${encodeURIComponent(item)}`}`, query);
}

/** The same view with some of its query changed, from its first page unless `changes` names another. */
export function relink({ page, item, query }: Route, changes: Query): string {
  return link(page, { ...query, page: undefined, ...changes }, item);
}

export const isCveId = (id: string): boolean => /^CVE-\d{4}-\d{4,}$/i.test(id);
export const flawLink = (id: string): string => link(isCveId(id) ? "cves" : "advisories", {}, id);
export const systemLink = (name: string, query?: Query): string => link("systems", query, name);

export function submitted(event: Event): Record<string, string> {
  event.preventDefault();
  return valuesOf(event.currentTarget as HTMLFormElement);
}

/** The trimmed text of each field. A box that is not ticked is `""`. */
export function valuesOf(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries(
    fieldsOf(form).map((field) => [
      field.name,
      field.type === "checkbox" && !field.checked ? "" : field.value.trim(),
    ]),
  );
}

export function fieldsOf(form: HTMLFormElement): HTMLInputElement[] {
  return [...form.querySelectorAll<HTMLInputElement>("[name]")];
}

/** Follows the link. A new view starts at its top, and Back or a reload returns to where the view was left. */
export function useLocation(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    // The browser would restore the position at once, when the rows have not arrived and the page is still short.
    history.scrollRestoration = "manual";
    let wanted: number | undefined = history.state?.top, page = location.hash.split("?")[0];
    const restore = (): void => void (wanted !== undefined && scrollTo(0, wanted));
    const remember = (): void => void (wanted === undefined && history.replaceState({ top: scrollY }, ""));
    const follow = (): void => {
      const former = page;
      page = location.hash.split("?")[0];
      // A filter or a tab leaves the page where it is.
      wanted = history.state?.top ?? (former === page && !/[?&]page=/.test(location.hash) ? scrollY : 0);
      history.replaceState({ top: wanted }, "");
      setHash(location.hash);
      restore();
    };
    const listening = new AbortController(), options = { signal: listening.signal, capture: true, passive: true };
    addEventListener("hashchange", follow, options);
    for (const type of ["wheel", "keydown", "pointerdown"]) addEventListener(type, () => wanted = undefined, options);
    for (const type of ["scrollend", "click"]) addEventListener(type, remember, options);
    const growth = new ResizeObserver(restore);
    growth.observe(document.body);
    setHash(location.hash);
    return () => (listening.abort(), growth.disconnect());
  }, []);
  return parseRoute(hash);
}
