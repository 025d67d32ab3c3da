import type { Family } from "./family.ts";

/**
 * `21.4R3-S5.4` is service release 5 of `21.4R3`. The number after the last dot counts the times that an image was
 * built, and plays no part in the order: `21.4R3.15` is before `21.4R3-S1`.
 */
export const junos: Family = {
  products: /^(?:juniper[^|]*)?\|(?:juniper networks )?junos(?: os)?(?: evolved)?$/,
  spell: (text) =>
    text.replace(/^junos:?(?: os)? /i, "").replace(/[ _-]evo$/i, "").replace(/([rsdf]\d+)\.\d+(?=-|$)/gi, "$1")
      .replace(/ (?=[rsd]\d)/gi, "-"),
};
