/** Microsoft publishes one document for each month. */

export const MONTH_NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** The first of the unbroken series. */
export const FIRST_MONTH = { year: 2016, month: 3 };
const TUESDAY = 2;

/** `2025-03` for the document `2025-Mar`, and for an extra one such as `2025-Mar-B`. */
export function monthOf(documentId: string): string | undefined {
  const [year = "", name = ""] = documentId.split("-");
  const month = MONTH_NAMES.findIndex((each) => each.toLowerCase() === name.toLowerCase());
  return month >= 0 && /^\d{4}$/.test(year)
    ? new Date(Date.UTC(Number(year), month)).toISOString().slice(0, 7)
    : undefined;
}

/** The months whose Patch Tuesday had come by the time `at`. A document from before that day is nearly empty. */
export function monthsPublishedBy(at: string): string[] {
  const months: string[] = [];
  for (let { month } = FIRST_MONTH;; month++) {
    const day = new Date(Date.UTC(FIRST_MONTH.year, month, 8));
    day.setUTCDate(8 + (TUESDAY - day.getUTCDay() + 7) % 7);
    if (!(day.toISOString() <= at)) return months;
    months.push(day.toISOString().slice(0, 7));
  }
}
