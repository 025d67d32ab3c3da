/** Orders values for `sort`; text by code unit, whatever the locale. */
export function compareValues<T extends bigint | number | string>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
