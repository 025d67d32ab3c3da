import type { Family } from "./family.ts";

/** `22.7R2.5` is patch 5 of release R2 of 22.7. The build that the console prints after it plays no part. */
export const ivanti: Family = {
  products: /^(?:ivanti|pulse ?secure)[^|]*\|.*(?:connect secure|policy secure|zta|zero trust|secure access)/,
  spell: (text) =>
    text.replace(/^(\d+\.\d+)[ ._-]?r ?(\d+(?:\.\d+)?)(?:[ ,_-]+(?:build|b)[ _]?\d+|-\d{3,})?$/i, "$1r$2"),
};
