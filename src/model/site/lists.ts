import { z } from "zod";
import { pagingShape } from "../envelope.ts";
import { whole } from "../query.ts";

export const MAX_SITE_PAGE = 1000;

export const pageQueryShape = {
  limit: whole(1, MAX_SITE_PAGE).default(100).describe("Rows in a page"),
  page: whole(1).default(1).describe("The page, from 1"),
};

export interface PageQuery {
  limit: number;
  page: number;
}

export interface List<Row> {
  data: Row[];
  total: number;
  count: number;
  page: number;
  limit: number;
  total_pages: number;
  as_of: string;
}

export function listOf<Row>(row: z.ZodType<Row>): z.ZodType<List<Row>> {
  return z.object({ data: z.array(row), ...pagingShape, as_of: z.string().describe("When the site last changed") });
}

/** One line of text that names something. A lone surrogate could not be stored as it came. */
export function label(most: number): z.ZodString {
  const error = `must be one line of 1 to ${most} characters`;
  return z.string({ error }).trim().min(1, { error }).max(most, { error }).regex(/^[^\p{Cc}\p{Cs}]*$/u, { error });
}

/** Names of systems, parts and tags are the same whatever their letter case. */
export function folded(name: string): string {
  return name.normalize("NFC").toLowerCase();
}
