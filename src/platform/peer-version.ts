import { CustodyError } from "../core/errors.js";

export interface SupportedVersions {
  /** The oldest, as `major.minor`. */
  from: string;
  /** The newest major version. A later one may have moved a hook, and a step would then go unwitnessed. */
  upTo: number;
}

/**
 * Refuses a version of an optional peer that `user` does not support. The manifest admits every version, because npm
 * would hold even a project that never loads `user` to a range there.
 */
export function checkPeerVersion(user: string, peer: string, version: string, { from, upTo }: SupportedVersions): void {
  const [major = 0, minor = 0] = String(version).split(".").map(Number);
  const [leastMajor = 0, leastMinor = 0] = from.split(".").map(Number);
  if (major <= upTo && (major > leastMajor || (major === leastMajor && minor >= leastMinor))) return;
  throw new CustodyError(
    "invalid-input",
    `${user} supports ${peer} from ${from} to ${upTo}.x, but ${version} is installed. Run: npm install ${peer}@${upTo}`,
  );
}
