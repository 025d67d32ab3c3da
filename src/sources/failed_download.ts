import type { InputFile } from "./format.ts";

const HTML_PAGE = /^\s*(<\?xml[^>]*>\s*)?(<!--[^]*?-->\s*)?<(!doctype\s+html|html|head|body|title|h1|Error)[\s>]/i;

/** Throws for a server's error page that was saved as data. */
export function refuseFailedDownload({ head }: Pick<InputFile, "head">): void {
  if (HTML_PAGE.test(head.slice(0, 4096))) throw new Error("it is a web page, not data. Download it again");
}
