import * as acp from "@agentclientprotocol/sdk";
import { version } from "../../package.json";
import type { Agent } from "../agents/catalogue";
import { messageOf } from "../text/words";
import type { Launch } from "../workspace/process-tree";
import { AgentProcess } from "./agent-process";
import { type Client, clientApp } from "./client";
import { type Controls, valueOf, withReport } from "./controls";
import { type Log, rationed } from "./log";
import { type Login, loginOf } from "./logins";
import { blocksOf, type Prompt } from "./prompt";
import { sessionParams } from "./session-params";
import { readUpdate, type Update } from "./updates";
import { wire } from "./wire";

export interface Listener extends Client {
  /** `replayed` is true for the history of a session that is being loaded. */
  update(sessionId: string, update: Exclude<Update, { type: "controls" }>, replayed: boolean): void;
  /** The agent has changed its mode or an option. */
  controlsChanged(): void;
  /** The connection broke, and not by `close`. The words come when the process has said its last. */
  closed(lastWords: Promise<string>): void;
}

export type StopReason = acp.StopReason;

export interface Hello {
  version: string | null;
  logins: Login[];
  capabilities: acp.AgentCapabilities;
  /** Whether a new process can take over a session. */
  resumes: boolean;
}

export class LoginRequired extends Error {}

const AUTHENTICATION_REQUIRED = -32000;
const MAX_PAGES = 10;
const START_LIMIT_MS = 120_000;

/** One agent process with one session: the wire in, our events out. */
export class Connection {
  sessionId?: string;
  controls: Controls = { modes: [], options: [] };
  /** What the session was opened without, because the agent does not take it. */
  leftOut: string[] = [];
  /** The session's id, and those of the sub-agents that it has announced. */
  private readonly family = new Set<string>();
  private capabilities: acp.AgentCapabilities = {};
  /** While a session is being loaded: whether its history is wanted. */
  private replay?: boolean;
  private readonly process: AgentProcess;
  private readonly peer: acp.ClientConnection;
  private closing = false;

  constructor(
    private readonly agent: Agent,
    launch: Launch,
    private readonly listener: Listener,
    given: Log,
  ) {
    const log = rationed(given);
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
    elicits?: boolean;
  }): Promise<Hello> {
    const request: acp.InitializeRequest = {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: "gatehouse", title: "Gatehouse", version },
      clientCapabilities: {
        fs: { readTextFile: offers.read, writeTextFile: offers.write },
        terminal: offers.terminal,
        auth: { terminal: offers.terminalLogin },
        session: { compaction: {}, notices: {}, configOptions: { boolean: {} } },
        plan: {},
        subagents: {},
        elicitation: offers.elicits ? { form: {}, url: {} } : undefined,
      },
    };
    const hello = await this.soon(this.peer.agent.request("initialize", request));
    if (hello.protocolVersion !== acp.PROTOCOL_VERSION) {
      throw new Error(
        `${this.agent.label} speaks version ${hello.protocolVersion} of ACP, and Gatehouse speaks version 1.`,
      );
    }
    this.capabilities = hello.agentCapabilities ?? {};
    return {
      version: hello.agentInfo?.version ?? null,
      logins: (hello.authMethods ?? []).map(loginOf),
      capabilities: this.capabilities,
      resumes: Boolean(this.capabilities.sessionCapabilities?.resume ?? this.capabilities.loadSession),
    };
  }

  async authenticate(methodId: string): Promise<void> {
    await this.call(this.peer.agent.request("authenticate", { methodId }));
  }

  async logOut(): Promise<void> {
    await this.soon(this.peer.agent.request("logout", {}));
  }

  async newSession(): Promise<void> {
    const session = await this.soon(this.peer.agent.request("session/new", this.params()));
    this.opened(session.sessionId, session);
  }

  /** Takes over a session. Its history, which only `session/load` sends, is passed over unless `replay`. */
  async resume(sessionId: string, replay = false): Promise<void> {
    const { loadSession, sessionCapabilities } = this.capabilities;
    const method = sessionCapabilities?.resume && !(replay && loadSession) ? "session/resume" : "session/load";
    const request: acp.LoadSessionRequest = { ...this.params(), sessionId };
    this.family.add(sessionId);
    this.replay = replay;
    this.opened(
      sessionId,
      (await this.soon(this.peer.agent.request(method, request)).finally(() => (this.replay = undefined))) ?? {},
    );
  }

  /** The agent's own sessions in this folder, or undefined if it does not list them. */
  async listSessions(): Promise<acp.SessionInfo[] | undefined> {
    if (!this.capabilities.sessionCapabilities?.list) return undefined;
    const sessions: acp.SessionInfo[] = [];
    const request: acp.ListSessionsRequest = { cwd: this.agent.launch.cwd };
    for (let page = 0; page < MAX_PAGES && (page === 0 || request.cursor); page++) {
      const reply = await this.soon(this.peer.agent.request("session/list", { ...request } as acp.ListSessionsRequest));
      sessions.push(...reply.sessions);
      request.cursor = reply.nextCursor;
    }
    return sessions.filter(({ sessionId }) => sessionId !== this.sessionId);
  }

  /** Does nothing for an agent that keeps no titles. */
  async setTitle(title: string): Promise<void> {
    const { sessionId } = this;
    if (sessionId !== undefined && this.capabilities.sessionCapabilities?.title)
      await this.soon(this.peer.agent.request("session/set_title", { sessionId, title }));
  }

  async deleteSession(): Promise<void> {
    await this.soon(this.peer.agent.request("session/delete", { sessionId: this.sessionId ?? "" }));
  }

  owns(sessionId: string): boolean {
    return this.family.has(sessionId);
  }

  async setMode(modeId: string): Promise<void> {
    if (this.controls.modeOption !== undefined) return this.setOption(this.controls.modeOption, modeId);
    await this.soon(this.peer.agent.request("session/set_mode", { sessionId: this.sessionId ?? "", modeId }));
    this.controls = { ...this.controls, mode: modeId };
    this.listener.controlsChanged();
  }

  async setOption(configId: string, value: string): Promise<void> {
    const typed = this.controls.options.find(({ id }) => id === configId)?.boolean
      ? { type: "boolean" as const, value: value === "true" }
      : { value };
    const request: acp.SetSessionConfigOptionRequest = { sessionId: this.sessionId ?? "", configId, ...typed };
    const reply = await this.soon(this.peer.agent.request("session/set_config_option", request));
    this.controls = withReport(this.controls, reply);
    if (valueOf(this.controls, configId) !== value) throw new Error("It kept its value.");
    this.listener.controlsChanged();
  }

  /** Throws at once, with nothing sent, if the agent cannot take an attachment. */
  prompt(prompt: Prompt, notes: string[]): Promise<StopReason> {
    const request: acp.PromptRequest = {
      sessionId: this.sessionId ?? "",
      prompt: blocksOf(prompt, notes, this.capabilities.promptCapabilities ?? {}),
    };
    return this.call(this.peer.agent.request("session/prompt", request)).then(({ stopReason }) => stopReason);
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

  private params(): acp.NewSessionRequest {
    const { params, leftOut } = sessionParams(this.agent, this.capabilities);
    this.leftOut = leftOut;
    return params;
  }

  private opened(sessionId: string, report: unknown): void {
    this.controls = withReport(this.controls, report);
    this.sessionId = sessionId;
    this.family.add(sessionId);
  }

  private receive({ sessionId, update }: ReturnType<typeof readUpdate>): void {
    if (!update || !this.owns(sessionId) || this.closing) return;
    if (update.type === "subagent") this.family.add(update.sessionId);
    if (this.replay === false && update.type !== "commands" && update.type !== "usage") return;
    if (update.type !== "controls") return this.listener.update(sessionId, update, this.replay === true);
    if (sessionId !== this.sessionId) return;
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
