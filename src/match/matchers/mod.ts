import type { Matcher } from "../candidate.ts";
import { matchCpe } from "./cpe.ts";
import { matchCsaf } from "./csaf.ts";
import { matchDistroPackage } from "./distro_package.ts";
import { matchLibrary } from "./library.ts";
import { matchMicrosoft } from "./microsoft.ts";
import { matchProduct } from "./product.ts";
import { matchWordPress } from "./wordpress.ts";

/** The first that takes a package identifies it. The last takes any. */
export const MATCHERS: Matcher[] = [
  matchMicrosoft,
  matchCsaf,
  matchCpe,
  matchLibrary,
  matchDistroPackage,
  matchWordPress,
  matchProduct,
];
