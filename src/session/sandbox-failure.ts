import { homedir } from "node:os";
import { basename, join, resolve, sep } from "node:path";
import type { Context } from "../policy/profile";
import { holds } from "../policy/scope";
import { shortPath } from "../text/words";
import { realPath } from "../workspace/real-path";
import type { Confinement } from "../workspace/sandbox/confinement";
import type { Grant } from "./entry";
import { grantOf } from "./grant";

interface Scene {
  confinement: Confinement;
  context: Context;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const TAIL = 8000;
const REFUSED =
  /read-only file system|EROFS|resource busy|EBUSY|permission denied|EACCES|operation not permitted|EPERM/i;
const SSH =
  /Permission denied \(publickey|Host key verification failed|connection to your authentication agent|Couldn't (get agent socket|load public key)/;
const GPG = /gpg failed to sign|gpg: .*No secret key|can't connect to the (gpg-)?agent/;

/** Recognises a failure that the sandbox is likely to have caused, with the settings that would let it pass. */
export function explainFailure(output: string, scene: Scene): { text: string; grants: Grant[] } | undefined {
  const { confinement, context, cwd, env } = scene;
  const tail = output.slice(-TAIL);
  const { keyAgents } = context.profile;
  if (SSH.test(tail) && !keyAgents.includes("ssh")) {
    const grant: Grant = env.SSH_AUTH_SOCK
      ? { key: "keyAgents", value: "ssh" }
      : { key: "readable", value: join(env.HOME ?? homedir(), ".ssh") };
    return {
      text: "A command could not use ssh, because the sandbox hides your keys and your ssh agent.",
      grants: [grant],
    };
  }
  if (GPG.test(tail) && !keyAgents.includes("gpg")) {
    return {
      text: "A command could not sign, because the sandbox hides your gpg agent.",
      grants: [{ key: "keyAgents", value: "gpg" }],
    };
  }

  const lines = tail.split("\n").filter((line) => REFUSED.test(line) || /could not (write|lock) config/.test(line));
  const paths = lines
    .flatMap((line) => line.match(/[^\s'"`‘’:,()]*[/.][^\s'"`‘’:,()]+/g) ?? [])
    .flatMap((word) => realPath(resolve(cwd, word)) ?? []);
  const short = (path: string): string => shortPath(path, cwd);
  const guarded = confinement.gitGuarded.find((place) => paths.some((path) => holds(place, path)));
  if (guarded) {
    const text = `A command could not change ${short(guarded)}, which the sandbox keeps read-only because it can run code later.`;
    return { text, grants: [{ key: "writable", value: guarded }] };
  }
  const complaints = tail
    .split("\n")
    .filter(
      (line) =>
        REFUSED.test(line) ||
        /not found|missing|no such|(cannot|could not|failed to) (open|read|load|find)/i.test(line),
    );
  const secret = confinement.secrets.find(
    (path) =>
      paths.includes(path) ||
      complaints.some((line) =>
        line.split(/[\s'"`:]/).some((word) => word === basename(path) || word.endsWith(sep + basename(path))),
      ),
  );
  if (secret)
    return {
      text: `A command could not read ${short(secret)}, which the sandbox hides.`,
      grants: [{ key: "readable", value: secret }],
    };

  if (
    !lines.some(
      (line) =>
        /read-only file system|EROFS/i.test(line) ||
        (process.platform === "darwin" && /not permitted|EPERM/i.test(line)),
    )
  )
    return undefined;
  const grant = paths.map((path) => grantOf("writable", path, context.scope)).findLast(Boolean);
  if (grant && confinement.workspace !== "read-only")
    return { text: `A command could not write in ${grant.value}, which the sandbox keeps read-only.`, grants: [grant] };
  return {
    text: `A command could not write where the profile "${context.profile.name}" allows no change, and the sandbox stopped it.`,
    grants: [],
  };
}
