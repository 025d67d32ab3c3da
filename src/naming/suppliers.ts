/** CloudLinux built AlmaLinux's first packages. Anyone can build on SUSE's service, whose tags start with `obs://`. */
const DISTRIBUTIONS = /^(?!obs:).*(?:red ?hat|\brhel\b|alma|cloudlinux|rocky|suse|centos|oracle|amazon)/i;

/** Whether an rpm's Vendor tag names a distribution. */
export function isDistroSupplier(supplier: string): boolean {
  return DISTRIBUTIONS.test(supplier);
}
