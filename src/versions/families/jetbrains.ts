import type { Family } from "./family.ts";

const BUILD = /^(?:[a-z]{2,3}-)?(1[6-9]|[23]\d)([1-3])\.\d+(?:\.\d+)?$/i;

/** An editor's build `242.20224.300` is of release 2024.2. Which of its fixes it has, the number does not say. */
export const jetbrains: Family = {
  products: /^jetbrains[^|]*\|/,
  spell: (text) => text.replace(BUILD, "20$1.$2"),
  isVague: (text) => BUILD.test(text),
};
