import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { hasRole, type OwnKey, type Role, type Status } from "../../../model/mod.ts";
import type { Answer, RequestOptions } from "./api.ts";

/** Calls the API with the key that signed in. */
export interface Client {
  send(path: string, options?: RequestOptions): Promise<Answer>;
  /** Counts the changes to the site that this tab knows of. What shows the site's data asks again after each. */
  revision: number;
  changed(): void;
}

/** What every page may rely on. */
export interface Session {
  key: OwnKey;
  /** Undefined for the sandbox key. */
  status?: Status;
}

export const ClientContext = createContext<Client | undefined>(undefined);
export const SessionContext = createContext<Session | undefined>(undefined);

export const useClient = (): Client => useContext(ClientContext)!;
export const useSession = (): Session => useContext(SessionContext)!;

export function useRole(role: Role): boolean {
  return hasRole(useSession().key.role ?? undefined, role);
}

/** With no KEV data, a count of exploited flaws is unknown and not zero. */
export function useKnowsKev(): boolean {
  return !useSession().status?.lacks?.includes("kev");
}
