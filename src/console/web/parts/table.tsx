import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { List } from "../../../model/mod.ts";
import type { Outcome } from "../lib/calls.ts";
import { relink, useRoute } from "../lib/route.ts";
import { count, plural } from "../lib/words.ts";
import { Loaded } from "./outcome.tsx";
import { Empty } from "./text.tsx";

const PAGE_ROWS = 50;

export type Column<T> = [heading: ComponentChildren, cell: (row: T) => ComponentChildren, style?: "number" | "tight"];

interface TableProps<T> {
  label: string;
  columns: Column<T>[];
}

export function Table<T>({ label, columns, rows }: TableProps<T> & { rows: T[] }): JSX.Element {
  return (
    <div class="table" role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>{columns.map(([heading, , style], at) => <th key={at} scope="col" class={style}>{heading}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map((row, line) => (
            <tr key={line}>{columns.map(([, cell, style], at) => <td key={at} class={style}>{cell(row)}</td>)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

type Page<T> = Pick<List<T>, "data" | "total" | "page" | "total_pages">;
type ListProps<T> = TableProps<T> & { empty: ComponentChildren };

/** The first rows of a list, with no way to the next. */
export function TopRows<T>({ outcome, empty, ...table }: ListProps<T> & { outcome: Outcome<List<T>> }): JSX.Element {
  return (
    <Loaded outcome={outcome}>
      {({ data }) => data.length > 0 ? <Table {...table} rows={data} /> : <Empty>{empty}</Empty>}
    </Loaded>
  );
}

/** The query for the page of rows that the link names. */
export function usePaging(): { page?: string; limit: number } {
  return { page: useRoute().query.page, limit: PAGE_ROWS };
}

/** One page of a list that the API pages. */
export function Paged<T>(
  { outcome, ...list }: ListProps<T> & { noun: string; outcome: Outcome<Page<T>> },
): JSX.Element {
  return <Loaded outcome={outcome}>{(page) => <PageOfRows {...list} {...page} />}</Loaded>;
}

/** One page of rows that are all at hand. */
export function PagedRows<T>({ rows, ...list }: ListProps<T> & { noun: string; rows: T[] }): JSX.Element {
  const page = Math.max(1, Math.floor(Number(useRoute().query.page)) || 1);
  const data = rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
  return (
    <PageOfRows {...list} {...{ data, page }} total={rows.length} total_pages={Math.ceil(rows.length / PAGE_ROWS)} />
  );
}

function PageOfRows<T>(props: ListProps<T> & Page<T> & { noun: string }): JSX.Element | null {
  const { data, total, page, total_pages, noun, empty, label, columns } = props;
  const route = useRoute();
  const isPastEnd = total > 0 && page > total_pages;
  useEffect(() => void (isPastEnd && location.replace(relink(route, { page: total_pages }))), [isPastEnd, total_pages]);
  if (isPastEnd) return null;
  if (total === 0) return <Empty>{empty}</Empty>;
  return (
    <>
      <Table label={label} columns={columns} rows={data} />
      <p class="pager">
        <span role="status">{plural(total, noun)}, page {count(page)} of {count(total_pages)}</span>
        {page > 1 && <a href={relink(route, { page: page - 1 })}>Previous</a>}
        {page < total_pages && <a href={relink(route, { page: page + 1 })}>Next</a>}
      </p>
    </>
  );
}
