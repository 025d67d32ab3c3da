import { LRUCache } from "lru-cache";

/** Caches the results of a pure function, `undefined` included, for the `max` most recently used arguments. */
export function memoize<K extends NonNullable<unknown>, V>(compute: (key: K) => V, max: number): (key: K) => V {
  // Made on first use, since a cache takes room for `max` entries at once.
  let cache: LRUCache<K, { value: V }> | undefined;
  return (key) => {
    cache ??= new LRUCache({ max });
    let cached = cache.get(key);
    if (!cached) cache.set(key, cached = { value: compute(key) });
    return cached.value;
  };
}
