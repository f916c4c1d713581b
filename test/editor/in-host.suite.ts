// Runs inside a real extension host, under @vscode/test-electron or code-server. in-host.test.ts starts it.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { findDocument } from "../../src/editor/documents";
import { readSetup } from "../../src/editor/setup";
import { planSession } from "../../src/session/plan";
import { Session } from "../../src/session/session";
import { script } from "../support/script";

const given = JSON.parse(process.env.IN_HOST);
const path = (name) => join(given.workspace, name);
const onDisk = (name) => readFileSync(path(name), "utf8");

async function open(name, content, encoding?) {
  writeFileSync(path(name), content);
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path(name)), { encoding });
  return vscode.window.showTextDocument(document, { preview: false });
}

const type = (editor, text) => editor.edit((edit) => edit.insert(new vscode.Position(0, 0), text));

/** Runs one turn. With `person`, under the ask policy, with that function as the person. */
async function turn(fn, data?, person?) {
  const settings = { agents: { scripted: given.agent }, defaultProfile: person ? "ask" : "auto-approve" };
  const plan = planSession("scripted", { ...readSetup(), settings }, given.state);
  const reasons = [];
  const session = new Session(plan, {
    state: given.state,
    log: { info() {}, trace() {} },
    findDocument,
    person: person && { ask: person },
    onEntry() {},
    onDecision: ({ reason }) => reasons.push(reason),
  });
  await session.prompt(script(fn, data));
  await session.close();
  const log = readFileSync(given.agent.env.AGENT_LOG, "utf8").trim().split("\n");
  return { result: JSON.parse(log.findLast((line) => line.startsWith('{"returned"'))).returned, reasons };
}

const replaceOne = async (agent, name) => agent.write(name, (await agent.read(name)).replace("one", "1"));

const cases = {
  async "the extension waits to be used, and then activates with every command that it declares"() {
    const extension = vscode.extensions.getExtension("gatehouse.gatehouse");
    assert.equal(extension.isActive, false);
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const missing = extension.packageJSON.contributes.commands.filter(({ command }) => !registered.includes(command));
    assert.deepEqual(missing, []);
  },

  async "a workspace's settings restrict, and set nothing else"() {
    const { settings, overrides } = readSetup();
    assert.deepEqual([settings, overrides], [{}, [{ ceiling: "reads-and-edits" }]]);
  },

  async "a write to an open document goes through its buffer, is saved, keeps the cursor and can be undone"() {
    const editor = await open("undo.txt", "one\ntwo\nthree");
    editor.selection = new vscode.Selection(2, 2, 2, 2);
    await turn(replaceOne, "undo.txt");
    assert.deepEqual([editor.document.getText(), onDisk("undo.txt")], ["1\ntwo\nthree", "1\ntwo\nthree"]);
    assert.deepEqual(
      [editor.document.isDirty, editor.selection.active.line, editor.selection.active.character],
      [false, 2, 2],
    );
    await vscode.commands.executeCommand("undo");
    assert.equal(editor.document.getText(), "one\ntwo\nthree");
  },

  async "a buffer ends as exactly the written text, whatever the change"() {
    const { document } = await open("shapes.txt", "");
    for (const text of ["a", "a\n", "a\na\n", "a\n", "b\na\n", "b\na", "b\nc\na", "\n\n", "😀\n", ""]) {
      await turn((agent, content) => agent.write("shapes.txt", content), text);
      assert.deepEqual([document.getText(), onDisk("shapes.txt")], [text, text]);
    }
  },

  async "a closed file goes straight to disk, and no document is opened"() {
    await turn((agent) => agent.write("closed.txt", "text\n"));
    assert.deepEqual([onDisk("closed.txt"), findDocument(path("closed.txt"))], ["text\n", undefined]);
  },

  async "a read returns unsaved text, and a write that builds on it keeps it"() {
    await type(await open("dirty.txt", "one\n"), "mine\n");
    await turn(replaceOne, "dirty.txt");
    assert.equal(onDisk("dirty.txt"), "mine\n1\n");
  },

  async "unsaved text survives a write that was based on the disk, also under another name for the file"() {
    const editor = await open("stale.txt", "one\n");
    symlinkSync(path("stale.txt"), path("alias.txt"));
    await type(editor, "mine\n");
    const { reasons } = await turn((agent) =>
      Promise.all([agent.write("stale.txt", "1\n"), agent.write("alias.txt", "1\n")]),
    );
    assert.deepEqual(reasons, ["changed-since-read", "changed-since-read"]);
    assert.deepEqual([editor.document.getText(), onDisk("stale.txt")], ["mine\none\n", "one\n"]);
  },

  async "a clean buffer that lags behind the disk is neither read nor saved over it"() {
    const { document } = await open("behind.txt", "old\n");
    const { result } = await turn(async (agent) => {
      agent.require("node:fs").writeFileSync(agent.path("behind.txt"), "one, from a command\n");
      return agent.write("behind.txt", (await agent.read("behind.txt")).replace("one", "1"));
    });
    assert.deepEqual([result, onDisk("behind.txt"), document.isDirty], ["written", "1, from a command\n", false]);
  },

  async "GBK, UTF-16, a BOM and CRLF are kept"() {
    const forms = {
      gbk: (text) => Buffer.concat([Buffer.from("d6d0cec40a", "hex"), Buffer.from(text)]),
      utf16le: (text) => Buffer.from(`\uFEFF中文\n${text}`, "utf16le"),
      utf8bom: (text) => Buffer.from(`\uFEFF中文\n${text}`),
      utf8: (text) => Buffer.from(`中文\n${text}`.replaceAll("\n", "\r\n")),
    };
    for (const [encoding, bytes] of Object.entries(forms)) {
      await open(`${encoding}.txt`, bytes("one\n"), encoding);
      const { result } = await turn(replaceOne, `${encoding}.txt`);
      assert.deepEqual([result, readFileSync(path(`${encoding}.txt`))], ["written", bytes("1\n")]);
    }
  },

  async "text that the encoding lacks, and a file open in the wrong encoding, are refused"() {
    const bytes = Buffer.from("d6d0cec40a", "hex");
    await open("lacks.txt", bytes, "gbk");
    await open("wrong.txt", bytes, "utf8");
    const { reasons } = await turn(async (agent) => [
      await agent.write("lacks.txt", "שלום\n"),
      await agent.write("wrong.txt", "x\n"),
    ]);
    assert.deepEqual(reasons, ["unwritable-file", "unwritable-file"]);
    assert.deepEqual([readFileSync(path("lacks.txt")), readFileSync(path("wrong.txt"))], [bytes, bytes]);
  },

  async "typing while the question is open voids the approval"() {
    const editor = await open("typed.txt", "one\n");
    const { reasons } = await turn(replaceOne, "typed.txt", async (question) => {
      await type(editor, "mine\n");
      question.allow();
    });
    assert.deepEqual([reasons.at(-1), editor.document.getText()], ["changed-while-asking", "mine\none\n"]);
  },

  async "saving the text that the agent has read does not void the approval"() {
    const editor = await open("autosave.txt", "one\n");
    await type(editor, "mine\n");
    await turn(replaceOne, "autosave.txt", async (question) => {
      await editor.document.save();
      question.allow();
    });
    assert.equal(onDisk("autosave.txt"), "mine\n1\n");
  },

  async "the prompt warns of unsaved text that the agent has not seen, and saving it voids the approval"() {
    const editor = await open("unseen.txt", "one\n");
    await type(editor, "mine\n");
    const warnings = [];
    const { reasons } = await turn(
      (agent) => agent.askEdit("unseen.txt"),
      undefined,
      async (question) => {
        warnings.push(...question.summary.warnings);
        await editor.document.save();
        question.allow();
      },
    );
    assert.deepEqual(warnings, ["unseen.txt has unsaved text that this change does not include."]);
    assert.deepEqual(reasons, ["changed-while-asking"]);
  },
};

export async function run() {
  const results = {};
  for (const [name, check] of Object.entries(cases)) {
    results[name] = await check().then(
      () => "passed",
      (error) => String(error.stack),
    );
  }
  writeFileSync(given.results, JSON.stringify(results));
}
