import { createHash } from "node:crypto";

export function hashOf(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** The name under which the state folder keeps what belongs to a workspace. */
export function workspaceKey(realPath: string): string {
  return hashOf(realPath).slice(0, 16);
}
