/** Inventory files to packages. */
export { readInventory, requireComponents } from "./file.ts";
export { check } from "./errors.ts";
export { inventoryOf, type InventoryOptions, type Listing, requestedPackage } from "./listing.ts";
export { packageOf } from "./package.ts";
export { sameVersion } from "./versions.ts";
export { cycloneDxOf } from "./cyclonedx_writer.ts";
export { readHost } from "./host.ts";
export { problemOf } from "./problem.ts";
export { serialOf } from "./sboms/cyclonedx.ts";
export { optionalText } from "./syntax.ts";
export { readTarget, type TargetOptions } from "./target.ts";
export { answerUpload, isSmallText, readUpload } from "./upload.ts";
export { WINDOWS_SCRIPT } from "./windows_script.ts";
export { elementsAt, textAt, type XmlElement, XmlReader } from "./xml.ts";
