import type { Role } from "../api/tokens.js";

export const admits = (roles: readonly Role[], role: Role): boolean => role === "admin" || roles.includes(role);
