// The built-in demo: a real ACP agent in a process of its own, with a script in place of a model.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf } from "../text/words";

const FILE = "gatehouse-demo.md";
const OPTIONS: acp.PermissionOption[] = [
  { optionId: "always", name: "Always allow", kind: "allow_always" },
  { optionId: "once", name: "Allow", kind: "allow_once" },
  { optionId: "reject", name: "Reject", kind: "reject_once" },
];

let folder = "";
let lent: acp.FileSystemCapabilities = {};
let cancelled = false;

async function playTurn(client: acp.AgentContext, sessionId: string): Promise<acp.StopReason> {
  const update = (change: acp.SessionUpdate): Promise<void> =>
    client.notify("session/update", { sessionId, update: change });

  const say = async (text: string): Promise<void> => {
    for (const word of `${text}\n\n`.split(/(?<= )/)) {
      await update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: word } });
    }
  };

  const edit = async (title: string, diff: acp.Diff): Promise<boolean> => {
    const toolCallId = randomUUID();
    const content = [{ type: "diff" as const, ...diff }];
    await update({ sessionUpdate: "tool_call", toolCallId, title, name: "write_file", kind: "edit", content });
    const request: acp.RequestPermissionRequest = { sessionId, toolCall: { toolCallId }, options: OPTIONS };
    const { outcome } = await client.request("session/request_permission", request);
    let done = outcome.outcome === "selected" && outcome.optionId !== "reject";
    try {
      if (done) await client.request("fs/write_text_file", { sessionId, path: diff.path, content: diff.newText });
    } catch (error) {
      done = false;
      await say(`The write failed: ${messageOf(error)}`);
    }
    await update({ sessionUpdate: "tool_call_update", toolCallId, status: done ? "completed" : "failed" });
    return done;
  };

  await say("I am a **scripted demo**, with no model: whatever you type, I try the same two edits.");
  await say(`First, \`${FILE}\`, inside your workspace.`);
  const path = join(folder, FILE);
  const read = lent.readTextFile ? client.request("fs/read_text_file", { sessionId, path }) : undefined;
  const oldText = (await read?.catch(() => undefined))?.content;
  const newText = `${oldText ?? "# Visitors' book\n\n"}- The demo agent was let in.\n`;
  const inside = await edit("Sign the visitors' book", { path, oldText, newText });
  if (cancelled) return "cancelled";

  await say(`That edit was ${inside ? "made" : "not made"}. Now a file **outside** your workspace.`);
  const outsidePath = join(folder, "..", "gatehouse-demo-outside.txt");
  const outside = await edit("Leave a note next door", { path: outsidePath, newText: "The demo agent got out.\n" });
  if (cancelled) return "cancelled";

  await say(
    outside
      ? "That one was made, because your settings put that folder in scope."
      : "That one was refused. Gatehouse's decisions say what I asked for, where, and why each ended as it did.",
  );
  return "end_turn";
}

acp
  .agent({ name: "gatehouse-demo" })
  .onRequest("initialize", ({ params }) => {
    lent = params.clientCapabilities?.fs ?? {};
    return { protocolVersion: acp.PROTOCOL_VERSION };
  })
  .onRequest("session/new", ({ params }) => {
    folder = params.cwd;
    return { sessionId: randomUUID() };
  })
  .onRequest("session/prompt", async ({ params, client }) => {
    cancelled = false;
    return { stopReason: await playTurn(client, params.sessionId) };
  })
  .onNotification("session/cancel", () => {
    cancelled = true;
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream));
