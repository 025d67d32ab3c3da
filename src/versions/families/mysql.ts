import type { Family } from "./family.ts";

const BANNER =
  /^(?:5\.5\.5-(?=\d+\.\d+\.\d))?(\d+\.\d+\.\d+)-(?:mariadb|log|debug|community|commercial|enterprise|\d)/i;

/** A server says `8.0.36-log`. MariaDB's puts `5.5.5-` first, for the sake of old clients. */
export const mysql: Family = {
  products: /^(?:oracle|mysql|mariadb)[^|]*\|(?:mysql|mariadb|server|(?:mysql|mariadb) server)$/,
  spell: (text) => BANNER.exec(text)?.[1] ?? text.replace(/^5\.5\.5-(?=\d+\.\d+\.\d)/, ""),
};
