import * as acp from "@agentclientprotocol/sdk";
import { messageOf } from "../text/words";
import type { Terminal } from "../workspace/terminal";
import { type ElicitationAnswer, type ElicitationRequest, elicitationRequest } from "./elicitation";
import { type PermissionRequest, permissionRequest, type TerminalRequest, terminalRequest } from "./messages";

export type ReadRequest = acp.ReadTextFileRequest;
export type WriteRequest = acp.WriteTextFileRequest;

/** What an agent can ask of its client. A rejected promise becomes an error that the agent can read. */
export interface Client {
  /** Resolves to the selected option's id, or to null for `cancelled`. */
  permission(request: PermissionRequest, withdrawn: AbortSignal): Promise<string | null>;
  /** Resolves to null if there is no such file. */
  read(request: ReadRequest): Promise<string | null>;
  write(request: WriteRequest, withdrawn: AbortSignal): Promise<void>;
  createTerminal(request: TerminalRequest, withdrawn: AbortSignal): Promise<string>;
  elicit(request: ElicitationRequest, withdrawn: AbortSignal): Promise<ElicitationAnswer>;
  elicitationCompleted(id: string): void;
  findTerminal(id: string): Terminal | undefined;
  releaseTerminal(id: string): Promise<void>;
}

const INTERNAL_ERROR = -32603;

export function clientApp(client: Client): acp.ClientApp {
  const terminal = ({ terminalId }: { terminalId: string }): Terminal => {
    const found = client.findTerminal(terminalId);
    if (!found) throw acp.RequestError.resourceNotFound(terminalId);
    return found;
  };
  return acp
    .client({ name: "gatehouse" })
    .onRequest("session/request_permission", permissionRequest, async ({ params, signal }) => {
      const optionId = await client.permission(params, signal);
      return { outcome: optionId === null ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
    })
    .onRequest("fs/read_text_file", async ({ params }) => {
      const content = await client.read(params).catch(refuse);
      if (content === null) throw acp.RequestError.resourceNotFound(params.path);
      return { content };
    })
    .onRequest("fs/write_text_file", ({ params, signal }) => client.write(params, signal).catch(refuse))
    .onRequest("terminal/create", terminalRequest, async ({ params, signal }) => ({
      terminalId: await client.createTerminal(params, signal).catch(refuse),
    }))
    .onRequest("elicitation/create", elicitationRequest, ({ params, signal }) => client.elicit(params, signal))
    .onNotification("elicitation/complete", ({ params }) => client.elicitationCompleted(params.elicitationId))
    .onRequest("terminal/output", ({ params }) => ({
      ...terminal(params).output(),
      exitStatus: terminal(params).status,
    }))
    .onRequest("terminal/wait_for_exit", ({ params }) => terminal(params).exited)
    .onRequest("terminal/kill", ({ params }) => terminal(params).kill())
    .onRequest("terminal/release", ({ params }) => client.releaseTerminal(params.terminalId));
}

/** The SDK would put the cause in the error's data, which most agents never show to their model. */
function refuse(error: unknown): never {
  throw new acp.RequestError(INTERNAL_ERROR, messageOf(error));
}
