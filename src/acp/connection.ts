import * as acp from "@agentclientprotocol/sdk";
import { version } from "../../package.json";
import type { Agent } from "../agents/catalogue";
import { messageOf } from "../text/words";
import type { Launch } from "../workspace/process-tree";
import { AgentProcess } from "./agent-process";
import { type Client, clientApp } from "./client";
import { type Controls, withReport } from "./controls";
import { type Login, loginOf } from "./logins";
import { readUpdate, type Update } from "./messages";
import { type Log, wire } from "./wire";

export interface Listener extends Client {
  update(update: Exclude<Update, { type: "controls" }>): void;
  /** The agent has changed its mode or an option. */
  controlsChanged(): void;
  /** The connection broke, and not by `close`. The words come when the process has said its last. */
  closed(lastWords: Promise<string>): void;
}

export type StopReason = acp.StopReason;

export interface Hello {
  version: string | null;
  logins: Login[];
  canLogOut: boolean;
  /** How a new process can take over a session, if at all. */
  resumes?: "session/resume" | "session/load";
}

export class LoginRequired extends Error {}

const AUTHENTICATION_REQUIRED = -32000;
const START_LIMIT_MS = 120_000;

/** One agent process with one session: the wire in, our events out. */
export class Connection {
  sessionId?: string;
  controls: Controls = { modes: [], options: {} };
  private readonly process: AgentProcess;
  private readonly peer: acp.ClientConnection;
  private closing = false;

  constructor(
    private readonly agent: Agent,
    launch: Launch,
    private readonly listener: Listener,
    log: Log,
  ) {
    this.process = new AgentProcess(agent, launch, log);
    const { stdout, stdin } = this.process.child;
    const stream = wire(stdout, stdin, log, (params) => {
      try {
        this.receive(readUpdate(params));
      } catch (error) {
        log.info(`Skipped a malformed update: ${messageOf(error)}`);
      }
    });
    this.peer = clientApp(listener).connect(stream);
    this.peer.signal.addEventListener("abort", () => this.closing || listener.closed(this.lastWords()));
  }

  async initialize(offers: {
    read: boolean;
    write: boolean;
    terminal: boolean;
    terminalLogin: boolean;
  }): Promise<Hello> {
    const request: acp.InitializeRequest = {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: "gatehouse", title: "Gatehouse", version },
      clientCapabilities: {
        fs: { readTextFile: offers.read, writeTextFile: offers.write },
        terminal: offers.terminal,
        auth: { terminal: offers.terminalLogin },
      },
    };
    const hello = await this.soon(this.peer.agent.request("initialize", request));
    if (hello.protocolVersion !== acp.PROTOCOL_VERSION) {
      throw new Error(
        `${this.agent.label} speaks version ${hello.protocolVersion} of ACP, and Gatehouse speaks version 1.`,
      );
    }
    return {
      version: hello.agentInfo?.version ?? null,
      logins: (hello.authMethods ?? []).map(loginOf),
      canLogOut: Boolean(hello.agentCapabilities?.auth?.logout),
      resumes: hello.agentCapabilities?.sessionCapabilities?.resume
        ? "session/resume"
        : hello.agentCapabilities?.loadSession
          ? "session/load"
          : undefined,
    };
  }

  async authenticate(methodId: string): Promise<void> {
    await this.call(this.peer.agent.request("authenticate", { methodId }));
  }

  async logOut(): Promise<void> {
    await this.soon(this.peer.agent.request("logout", {}));
  }

  async newSession(): Promise<void> {
    const request: acp.NewSessionRequest = { cwd: this.agent.launch.cwd, mcpServers: [], _meta: this.agent.meta };
    const session = await this.soon(this.peer.agent.request("session/new", request));
    this.controls = withReport(this.controls, session);
    this.sessionId = session.sessionId;
  }

  /** The history that `session/load` replays is passed over, since the session's id is not ours until it is done. */
  async resume(method: NonNullable<Hello["resumes"]>, sessionId: string): Promise<void> {
    const request: acp.LoadSessionRequest = {
      sessionId,
      cwd: this.agent.launch.cwd,
      mcpServers: [],
      _meta: this.agent.meta,
    };
    this.controls = withReport(this.controls, (await this.soon(this.peer.agent.request(method, request))) ?? {});
    this.sessionId = sessionId;
  }

  async setMode(modeId: string): Promise<void> {
    if (this.controls.modeOption !== undefined) return this.setOption(this.controls.modeOption, modeId);
    await this.soon(this.peer.agent.request("session/set_mode", { sessionId: this.sessionId ?? "", modeId }));
    this.controls = { ...this.controls, mode: modeId };
  }

  async setOption(configId: string, value: string): Promise<void> {
    const request: acp.SetSessionConfigOptionRequest = { sessionId: this.sessionId ?? "", configId, value };
    const reply = await this.soon(this.peer.agent.request("session/set_config_option", request));
    this.controls = withReport(this.controls, reply);
    if (this.controls.options[configId] !== value) throw new Error("It kept its value.");
  }

  async prompt(texts: string[]): Promise<StopReason> {
    const request: acp.PromptRequest = {
      sessionId: this.sessionId ?? "",
      prompt: texts.map((text) => ({ type: "text", text })),
    };
    return (await this.call(this.peer.agent.request("session/prompt", request))).stopReason;
  }

  cancel(): void {
    // It fails only on a closed connection, which is reported already.
    this.peer.agent.notify("session/cancel", { sessionId: this.sessionId ?? "" }).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.closing = true;
    // The answers that closing has just caused are still on their way to the pipe.
    await new Promise(setImmediate);
    this.peer.close();
    await this.process.end();
  }

  private receive({ sessionId, update }: ReturnType<typeof readUpdate>): void {
    if (!update || sessionId !== this.sessionId) return;
    if (update.type !== "controls") return this.listener.update(update);
    this.controls = withReport(this.controls, update.report);
    this.listener.controlsChanged();
  }

  private lastWords(): Promise<string> {
    return this.process.lastWords(messageOf(this.peer.signal.reason));
  }

  /** For a request that no person and no model is behind. */
  private async soon<T>(response: Promise<T>): Promise<T> {
    const limit = setTimeout(() => this.peer.close(new Error("It did not answer within two minutes.")), START_LIMIT_MS);
    return this.call(response).finally(() => clearTimeout(limit));
  }

  private async call<T>(response: Promise<T>): Promise<T> {
    try {
      return await response;
    } catch (error) {
      if (!(error instanceof acp.RequestError))
        throw this.peer.signal.aborted ? new Error(await this.lastWords()) : error;
      const data = error.data && Object.keys(error.data).length > 0 ? ` ${JSON.stringify(error.data)}` : "";
      if (error.code !== AUTHENTICATION_REQUIRED)
        throw new Error(`${this.agent.label} answered with an error: ${error.message}${data}`);
      throw new LoginRequired(`${this.agent.label} needs a login or an API key. It says: ${error.message}${data}`);
    }
  }
}
