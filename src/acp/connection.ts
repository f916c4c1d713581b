import * as acp from "@agentclientprotocol/sdk";
import { version } from "../../package.json";
import type { Agent } from "../agents/catalogue";
import { messageOf } from "../text/words";
import type { Terminal } from "../workspace/terminal";
import { AgentProcess } from "./agent-process";
import {
  type PermissionRequest,
  permissionRequest,
  readUpdate,
  type TerminalRequest,
  terminalRequest,
  type Update,
} from "./messages";
import { type Log, wire } from "./wire";

/** What an agent can tell or ask its client. A rejected promise becomes an error that the agent can read. */
export interface Listener {
  update(sessionId: string, update: Update): void;
  /** Resolves to the selected option's id, or to null for `cancelled`. */
  permission(request: PermissionRequest, withdrawn: AbortSignal): Promise<string | null>;
  /** Resolves to null if there is no such file. */
  read(request: ReadRequest): Promise<string | null>;
  write(request: WriteRequest, withdrawn: AbortSignal): Promise<void>;
  createTerminal(request: TerminalRequest, withdrawn: AbortSignal): Promise<string>;
  findTerminal(id: string): Terminal | undefined;
  releaseTerminal(id: string): Promise<void>;
  /** Called at once. The words come when the process has said its last. */
  closed(lastWords: Promise<string>): void;
}

export type ReadRequest = acp.ReadTextFileRequest;
export type WriteRequest = acp.WriteTextFileRequest;

export type StopReason = acp.StopReason;

export interface Modes {
  current?: string;
  offered: string[];
}

const AUTHENTICATION_REQUIRED = -32000;
const INTERNAL_ERROR = -32603;

/** One agent process with one session: the wire in, our events out. */
export class Connection {
  sessionId?: string;
  private readonly process: AgentProcess;
  private readonly peer: acp.ClientConnection;
  private modeOption?: string;

  constructor(
    private readonly agent: Agent,
    listener: Listener,
    log: Log,
  ) {
    this.process = new AgentProcess(agent, log);
    const { stdout, stdin } = this.process.child;
    const stream = wire(stdout, stdin, log, (params) => {
      try {
        const { sessionId, update } = readUpdate(params);
        if (update) listener.update(sessionId, update);
      } catch (error) {
        log.info(`Skipped a malformed update: ${messageOf(error)}`);
      }
    });
    this.peer = clientFor(listener).connect(stream);
    this.peer.signal.addEventListener("abort", () => listener.closed(this.lastWords()));
  }

  async open(lent: { read: boolean; write: boolean; terminal: boolean }): Promise<Modes> {
    const { agent } = this.peer;
    const { protocolVersion } = await this.call(
      agent.request("initialize", {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientInfo: { name: "gatehouse", title: "Gatehouse", version },
        clientCapabilities: { fs: { readTextFile: lent.read, writeTextFile: lent.write }, terminal: lent.terminal },
      }),
    );
    if (protocolVersion !== acp.PROTOCOL_VERSION) {
      throw new Error(`${this.agent.label} speaks version ${protocolVersion} of ACP, and Gatehouse speaks version 1.`);
    }
    const session = await this.call(agent.request("session/new", { cwd: this.agent.launch.cwd, mcpServers: [] }));
    this.sessionId = session.sessionId;
    const option = session.configOptions?.find(({ category }) => category === "mode");
    if (session.modes || option?.type !== "select") {
      return {
        current: session.modes?.currentModeId,
        offered: session.modes?.availableModes.map(({ id }) => id) ?? [],
      };
    }
    this.modeOption = option.id;
    const offered = option.options.flatMap((item) => ("options" in item ? item.options : item));
    return { current: option.currentValue, offered: offered.map(({ value }) => value) };
  }

  async setMode(mode: string): Promise<void> {
    const { sessionId = "", modeOption: configId } = this;
    if (configId === undefined) {
      await this.call(this.peer.agent.request("session/set_mode", { sessionId, modeId: mode }));
      return;
    }
    const set = await this.call(
      this.peer.agent.request("session/set_config_option", { sessionId, configId, value: mode }),
    );
    if (set.configOptions.find(({ id }) => id === configId)?.currentValue !== mode)
      throw new Error("It kept its mode.");
  }

  async prompt(text: string): Promise<StopReason> {
    const request: acp.PromptRequest = { sessionId: this.sessionId ?? "", prompt: [{ type: "text", text }] };
    return (await this.call(this.peer.agent.request("session/prompt", request))).stopReason;
  }

  cancel(): void {
    // It fails only on a closed connection, which is reported already.
    this.peer.agent.notify("session/cancel", { sessionId: this.sessionId ?? "" }).catch(() => undefined);
  }

  async close(): Promise<void> {
    // The answers that closing has just caused are still on their way to the pipe.
    await new Promise(setImmediate);
    this.peer.close();
    await this.process.end();
  }

  private lastWords(): Promise<string> {
    return this.process.lastWords(messageOf(this.peer.signal.reason));
  }

  private async call<T>(response: Promise<T>): Promise<T> {
    try {
      return await response;
    } catch (error) {
      if (!(error instanceof acp.RequestError))
        throw this.peer.signal.aborted ? new Error(await this.lastWords()) : error;
      const data = error.data && Object.keys(error.data).length > 0 ? ` ${JSON.stringify(error.data)}` : "";
      const fix =
        error.code === AUTHENTICATION_REQUIRED ? "\nLog in with the agent's own program, then try again." : "";
      throw new Error(`${this.agent.label} answered with an error: ${error.message}${data}${fix}`, { cause: error });
    }
  }
}

function clientFor(listener: Listener): acp.ClientApp {
  const terminal = ({ terminalId }: { terminalId: string }): Terminal => {
    const found = listener.findTerminal(terminalId);
    if (!found) throw acp.RequestError.resourceNotFound(terminalId);
    return found;
  };
  return acp
    .client({ name: "gatehouse" })
    .onRequest("session/request_permission", permissionRequest, async ({ params, signal }) => {
      const optionId = await listener.permission(params, signal);
      return { outcome: optionId === null ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
    })
    .onRequest("fs/read_text_file", async ({ params }) => {
      const content = await listener.read(params).catch(refuse);
      if (content === null) throw acp.RequestError.resourceNotFound(params.path);
      return { content };
    })
    .onRequest("fs/write_text_file", ({ params, signal }) => listener.write(params, signal).catch(refuse))
    .onRequest("terminal/create", terminalRequest, async ({ params, signal }) => ({
      terminalId: await listener.createTerminal(params, signal).catch(refuse),
    }))
    .onRequest("terminal/output", ({ params }) => ({
      ...terminal(params).output(),
      exitStatus: terminal(params).status,
    }))
    .onRequest("terminal/wait_for_exit", ({ params }) => terminal(params).exited)
    .onRequest("terminal/kill", ({ params }) => terminal(params).kill())
    .onRequest("terminal/release", ({ params }) => listener.releaseTerminal(params.terminalId));
}

/** The SDK would put the cause in the error's data, which most agents never show to their model. */
function refuse(error: unknown): never {
  throw new acp.RequestError(INTERNAL_ERROR, messageOf(error));
}
