/** Others' text, made safe for where it is shown. */

/** For a message: quoted, and short. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** For a terminal: it can neither move the cursor nor fake a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, " ");
}

/**
 * One cell on one line. An apostrophe keeps a spreadsheet from running text as a formula. One also goes after each
 * semicolon that needs it, because where semicolons separate cells a new cell starts there, whatever the quotes.
 */
export function csvCell(text: string): string {
  // Most of a blocklist's millions of cells are plain.
  if (!/[^\w.:/| -]|^[ -]/.test(text)) return text;
  const inert = printable(text).replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Lines up rows of cells in columns. */
export function table(rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => widths[column] = Math.max(widths[column] ?? 0, cell.length));
  return cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column]!)).join("  ").trimEnd());
}
