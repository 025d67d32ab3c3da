import type { Family } from "./family.ts";

/** `7.0 U3s`, `7.0 Update 3s` and CPE's `7.0_update3s` and `6.0_1b`. */
const UPDATE = /^(\d\.\d)(?:\.0)?(?:[ _-]?(?:update|u)[ _-]?|_)(\d)([a-z]?)(?:[ ,_-]+(?:build[ -]?)?\d{7,})?$/i;
/** `ESXi70U3sq-23794019`, in which `s` before the letter marks the image that has only security fixes. */
const IMAGE = /^esxi-?(\d)\.?(\d)(?:u(\d))?(?:s(?=[a-z]))?([a-z]?)-\d{7,}$/i;
/** `7.0.3`, `7.0.3.01800` and `7.0.3 build-21424296` give the update, and not its letter. */
const NUMBERS = /^(\d\.\d\.\d)(?:\.\d{5})?(?:[ ,_-]+(?:build[ :-]*)?\d{7,})?$/i;
/** `650-201707219` is a patch bundle, whose place among the updates its name does not give. */
const BUNDLE = /_\d{3}-\d{9}/;

/** vSphere up to release 8, whose third number is the update: `7.0 U3s` is `7.0.3s`. */
export const vmware: Family = {
  products: /^(?:vmware|broadcom|)[^|]*\|(?:vmware )?(?:esxi?|vcenter(?: server)?(?: appliance)?)(?: \(.*)?$/,
  spell(text): string {
    if (BUNDLE.test(text)) return "";
    const image = IMAGE.exec(text);
    if (image) return `${image[1]}.${image[2]}.${image[3] ?? 0}${image[4]}`;
    return text.replace(/^(?:vmware )?esxi /i, "").replace(UPDATE, "$1.$2$3").replace(NUMBERS, "$1")
      .replace(/^(\d\.\d)_?([a-z])$/i, "$1.0$2");
  },
  isVague: (text) => /^[5-8]/.test(text) && NUMBERS.test(text),
};
