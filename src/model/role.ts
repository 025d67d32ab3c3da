/** What a key may do with the site's own systems. A key with no role learns nothing of them. */
export const ROLES = ["upload", "read", "triage", "admin"] as const;
export type Role = typeof ROLES[number];

const INCLUDED: Record<Role, readonly Role[]> = {
  upload: ["upload"],
  read: ["read"],
  triage: ["read", "triage"],
  admin: ROLES,
};

export function hasRole(own: Role | undefined, needed: Role): boolean {
  return own !== undefined && INCLUDED[own].includes(needed);
}
