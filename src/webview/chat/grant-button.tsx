import type { JSX } from "preact";
import type { Grant } from "../../session/entry";
import { visible } from "../../text/visible";
import { shortPath } from "../../text/words";
import { post } from "./store";

export function GrantButton({ grant, workspace }: { grant: Grant; workspace: string }): JSX.Element {
  const short = shortPath(grant.value, workspace);
  const place = short === grant.value ? "Folder" : visible(short);
  const label = {
    readable: `Make ${place} Readable…`,
    writable: `Make ${place} Writable…`,
    keyAgents: `Let It Use ${grant.value}…`,
  }[grant.key];
  return (
    <button type="button" class="secondary" title={visible(grant.value)} onClick={() => post({ type: "grant", grant })}>
      {label}
    </button>
  );
}
