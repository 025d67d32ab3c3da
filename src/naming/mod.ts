/** Package URLs, CPE names, ecosystems, releases and product names. */
export * from "./cpe.ts";
export * from "./ecosystems.ts";
export * from "./product_names.ts";
export * from "./package_key.ts";
export * from "./purl.ts";
export * from "./firmware_version.ts";
export * from "./microsoft.ts";
export * from "./suppliers.ts";
export * from "./windows.ts";
