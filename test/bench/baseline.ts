// The least that a client can do: resolve the path, append one log line, answer, and show plain text.
import { spawn } from "node:child_process";
import { openSync, realpathSync, writeSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

async function connect(show) {
  const { agent, cwd } = JSON.parse(process.env.BASELINE);
  const child = spawn(agent.command, agent.args, { env: { ...process.env, ...agent.env } });
  const log = openSync(join(cwd, "../baseline.log"), "a");
  const note = (path) => {
    const real = realpathSync.native(path);
    writeSync(log, `${real}\n`);
    return real;
  };
  const peer = acp
    .client()
    .onRequest("session/request_permission", ({ params }) => {
      note(params.toolCall.locations?.[0]?.path ?? cwd);
      return { outcome: { outcome: "selected", optionId: "yes" } };
    })
    .onRequest("fs/read_text_file", async ({ params }) => ({ content: await readFile(note(params.path), "utf8") }))
    .onRequest("fs/write_text_file", ({ params }) => writeFile(note(params.path), params.content))
    .onNotification("session/update", ({ params }: any) => show(params.update.content.text))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as any)).agent;
  await peer.request("initialize", { protocolVersion: 1 });
  const { sessionId } = await peer.request("session/new", { cwd, mcpServers: [] });
  return { child, prompt: (text) => peer.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }) };
}

export async function run(text) {
  const { child, prompt } = await connect((chunk) => process.stdout.write(chunk));
  await prompt(text);
  child.kill();
}

const PAGE = `<div class="transcript">New session with the baseline</div><div class="busy"></div><textarea aria-label="Message"></textarea>
<script src="data:,//chat.js"></script><script>
  const [api, box, out] = [acquireVsCodeApi(), document.querySelector("textarea"), document.querySelector(".transcript")];
  box.onkeydown = ({ key }) => void (key === "Enter" && api.postMessage(box.value));
  onmessage = ({ data }) => out.append(data);
</script>`;

export function activate() {
  const vscode = require("vscode");
  vscode.commands.registerCommand("gatehouse.newSession", () => vscode.commands.executeCommand("gatehouse.chat.focus"));
  vscode.window.registerWebviewViewProvider("gatehouse.chat", {
    async resolveWebviewView({ webview }) {
      let pending = "";
      const { prompt } = await connect((text) => {
        if (!pending) setTimeout(() => (webview.postMessage(pending), (pending = "")), 16);
        pending += text;
      });
      webview.options = { enableScripts: true };
      webview.html = PAGE;
      webview.onDidReceiveMessage(prompt);
    },
  });
}
