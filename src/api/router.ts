import { Router } from "@oakserver/oak";
import type { Call, Route } from "./route.ts";

interface Entry<T> {
  methods: string[];
  regexp: RegExp;
  paramNames: (string | number)[];
  target: T;
}

/**
 * Oak's route patterns, of which the first that matches is taken. Oak's own dispatch tries every route and builds a
 * chain of middleware for each request, which costs a lookup a tenth of its rate.
 */
export class Routes<T> {
  readonly #entries: Entry<T>[] = [];

  add(method: Route["method"], path: string, target: T): void {
    for (const { methods, regexp, paramNames } of new Router().add(method, path, () => {})) {
      this.#entries.push({ methods, regexp, paramNames, target });
    }
  }

  find(method: string, path: string): { target: T; params: Call["params"] } | undefined {
    for (const { methods, regexp, paramNames, target } of this.#entries) {
      const captures = regexp.exec(path);
      if (!captures || !methods.includes(method)) continue;
      const params: Call["params"] = {};
      paramNames.forEach((name, at) => params[name] = decoded(captures[at + 1]!));
      return { target, params };
    }
    return undefined;
  }

  methodsOf(path: string): string[] {
    return [...new Set(this.#entries.flatMap(({ methods, regexp }) => regexp.test(path) ? methods : []))];
  }
}

/** A stray percent sign stays, for the route to refuse in its own words. */
function decoded(text: string): string {
  try {
    return text.includes("%") ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}
