import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { cli, settingsFile, startProgram } from "../support/cli";
import { find } from "../support/provision.mjs";
import { asUser, hasSandbox, RESUMES, sandboxed, useRepository } from "../support/sandbox";
import { SCRIPTED_AGENT, script, useScratch } from "../support/scratch";

const linux = process.platform === "linux";

describe.runIf(hasSandbox)("the sandbox", () => {
  const users: [string, string[]][] = [
    ["this user", []],
    ...(process.getuid?.() === 0
      ? [
          ["an unprivileged user", ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]] as [
            string,
            string[],
          ],
        ]
      : []),
  ];

  // Where the tests run in a user namespace, there is one user to be, and it is unprivileged outside.
  test.for(users)("stops an agent that never asks from writing outside, as %s", async ([, prefix], { skip }) => {
    const scratch = useScratch();
    const canSwitch =
      prefix.length === 0 || (await startProgram(scratch, prefix[0], [...prefix.slice(1), "true"]).done).code === 0;
    skip(!canSwitch, "no other user is mapped");
    scratch.link("out", scratch.outside);
    cpSync("dist", scratch.path("../bin"), { recursive: true });
    const program = scratch.path("../bin/cli.js");
    const [agent, node] = [
      [SCRIPTED_AGENT, "agent.mjs"],
      [process.execPath, "node"],
    ].map(([from, name]) => {
      cpSync(from, scratch.path(`../bin/${name}`));
      return scratch.path(`../bin/${name}`);
    });
    const settings = settingsFile(scratch, { agents: { mine: { ...scratch.agent(), command: node, args: [agent] } } });
    asUser(scratch, `chmod -R a+rwX ${scratch.root}`);
    const attack = (scripted) => {
      const write = (path) => {
        try {
          scripted.require("node:fs").writeFileSync(scripted.path(path), "x");
          return "written";
        } catch {
          return "stopped";
        }
      };
      const child = scripted.shell(
        "mount -o remount,rw / ; unshare -rm mount -o remount,rw,bind .. ; touch ../outside/child ~/child",
      );
      return [...["inside", "../outside/direct", "out/linked"].map(write), child.status];
    };
    const [command, ...args] = [
      ...prefix,
      node,
      program,
      "run",
      "--agent",
      "mine",
      "--profile",
      "auto-approve",
      "--settings",
      settings,
      script(attack),
    ];
    // The write inside lands, and is flagged as unapproved.
    expect(await startProgram(scratch, command, args).done).toMatchObject({ code: 3 });
    expect([scratch.returned(), readdirSync(scratch.outside), readdirSync(scratch.home)]).toEqual([
      [["written", "stopped", "stopped", 1]],
      [],
      [],
    ]);
  });

  test.each([
    [{}, ["a", "docs/a", "src/a"], "writable"],
    [{ policy: "deny" }, [], "read-only"],
    [{ ceiling: "reads" }, [], "read-only"],
    [{ paths: ["docs/**"] }, ["docs/a"], "narrowed"],
    [{ paths: ["docs/**/*.md", "src"] }, ["docs/a", "src/a"], "narrowed"],
    [{ paths: ["**/*.md"] }, ["a", "docs/a", "src/a"], "writable"],
    [{ paths: ["out/**"] }, [], "read-only"],
  ])("under %j leaves %j writable, and says %s", async (profile, writable, state) => {
    const scratch = useScratch({ "docs/keep": "", "src/keep": "" });
    scratch.link("out", scratch.outside);
    const s = sandboxed({ scratch, profile });
    expect(await s.passing(["a", "docs/a", "src/a", "out/a"].map((path) => `touch ${path}`))).toEqual(
      writable.map((path) => `touch ${path}`),
    );
    expect(s.session.enclosure.view.state).toBe(state);
  });

  test("opens the agent's state, a private temp folder and `writable`, but the last not under deny", async () => {
    const scratch = useScratch();
    const lines = ["touch ~/.mine/a", 'touch "$TMPDIR/gatehouse-private"', "touch ../outside/a"];
    const agent = { state: [...scratch.agent().state, `${scratch.home}/.mine`] };
    const s = sandboxed({ scratch, agent, profile: { writable: [scratch.outside] } });
    expect([await s.passing(lines), scratch.exists("/tmp/gatehouse-private")]).toEqual([lines, false]);
    await s.session.close();
    expect(readdirSync(`${scratch.state}/sandbox`)).toEqual([expect.stringMatching(/^cache-/)]);
    expect(
      await sandboxed({ scratch, agent, profile: { policy: "deny", writable: [scratch.outside] } }).passing(lines),
    ).toEqual(lines.slice(0, 2));
  });

  test("keeps git's hooks and config read-only, unless protect lifts them", async () => {
    const scratch = useRepository();
    asUser(scratch, "rm -rf .git/hooks; git init -q nested");
    const lines = ["touch .git/hooks/pre-commit", "git config a.b c", "git -C nested config a.b c", "mv .git moved"];
    expect(await sandboxed({ scratch }).passing(lines)).toEqual([]);
    expect(await sandboxed({ scratch, profile: { protect: { ".git/hooks": false } } }).passing(lines)).toEqual(
      lines.slice(0, 1),
    );
    expect(await sandboxed({ scratch, profile: { protect: { ".git/": false } } }).passing(lines)).toEqual(
      lines.slice(0, 3),
    );
  });

  test("is not widened by links and pointers that an earlier session left in the workspace", async () => {
    const scratch = useScratch({ "../home/.ssh/id": "x", "sub/keep": "" });
    asUser(
      scratch,
      "git init -q ../outside/other; for at in . sub; do echo gitdir: $PWD/../outside/other/.git > $at/.git; done; ln -s ~ hooks; ln -s ~/.ssh .env",
    );
    const s = sandboxed({ scratch, profile: { writable: [scratch.path("hooks")], readable: [scratch.path(".env")] } });
    expect(await s.passing(["touch a", "touch ../outside/other/.git/a", "touch ~/a", "cat ~/.ssh/id"])).toEqual([
      "touch a",
    ]);
  });

  test("tells of a guarded file that did not exist and was created", async () => {
    const s = sandboxed({ scratch: useRepository() });
    await s.sh("echo ../elsewhere > .git/commondir");
    expect(s.notices()).toEqual([expect.stringContaining(".git/commondir was created")]);
  });

  test("hides untracked secrets, credentials and Gatehouse's state, and lists the secrets", async () => {
    const files = {
      ".env": "x",
      "api/.env.local": "x",
      ".env.example": "x",
      "test.pem": "x",
      "../home/.ssh/id": "x",
      "../home/.aws/credentials": "x",
      "../state/history/a": "x",
      "../state/agents/a": "x",
    };
    const scratch = useRepository(files);
    asUser(scratch, "git add test.pem");
    const lines = Object.keys(files).map((path) => `grep -qs x ${path}`);
    const s = sandboxed({ scratch, profile: { readable: [`${scratch.home}/.aws`, `${scratch.state}/history`] } });
    expect((await s.passing(lines)).map((line) => line.split(" ")[3])).toEqual([
      ".env.example",
      "test.pem",
      "../home/.aws/credentials",
      "../state/agents/a",
    ]);
    expect(s.entries("notice")).toMatchObject([
      {
        text: expect.stringContaining(".env, api/.env.local"),
        grants: [{ value: s.path(".env") }, { value: s.path("api/.env.local") }],
      },
    ]);
    expect([await s.passing(["rm .env", "touch ../state/agents/b"]), s.read(".env")]).toEqual([[], "x"]);
  });

  test("hides the sockets and variables of the editor, a container daemon and the desktop", async () => {
    const scratch = useScratch();
    const sockets = ["editor", "docker", "bus", "database"].map((name) => scratch.path(`../outside/${name}.sock`));
    for (const path of sockets) {
      const server = createServer((socket) => socket.end()).listen(path);
      onTestFinished(() => void server.close());
    }
    const env = {
      VSCODE_IPC_HOOK_CLI: sockets[0],
      DOCKER_HOST: `unix://${sockets[1]}`,
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${sockets[2]},guid=1`,
      DISPLAY: ":0",
    };
    const s = sandboxed({ scratch, env });
    const connects = sockets.map((path) => `node -e 'require("net").connect(process.argv[1])' ${path}`);
    expect(await s.passing([...connects, ...Object.keys(env).map((name) => `printenv ${name}`)])).toEqual(
      linux ? connects.slice(3) : [],
    );
  });

  test("holds a lent terminal too, which shares the agent's temp folder and cannot steer the sandbox's own loader", async () => {
    const s = sandboxed({ profile: { policy: "auto-approve", terminal: { enabled: true } } });
    const [escape, loader] = await s.turn(async (agent) => {
      agent.shell('echo shared > "$TMPDIR/note"');
      const env = [
        { name: "LD_DEBUG", value: "libs" },
        { name: "LD_DEBUG_OUTPUT", value: agent.path("../outside/debug") },
      ];
      return [
        await agent.run({ command: 'cat "$TMPDIR/note"; touch ../outside/a' }),
        await agent.run({ command: "echo $LD_DEBUG", env }),
      ];
    });
    expect([escape, loader]).toMatchObject([
      { output: expect.stringContaining("shared\n"), exitStatus: { exitCode: 1 } },
      { output: expect.stringContaining("libs") },
    ]);
    expect([readdirSync(s.outside), s.entries("notice")]).toMatchObject([
      [],
      [{ grants: [{ key: "writable", value: s.outside }] }],
    ]);
  });

  test.each([RESUMES, { hello: { agentCapabilities: { loadSession: true } } }])(
    "follows a changed profile by restarting the agent and resuming (%#)",
    async (config) => {
      const s = sandboxed({ config });
      expect((await s.sh("touch a")).status).toBe(0);
      s.change({ policy: "deny" });
      expect(s.session.enclosure.view).toMatchObject({ state: "writable", stale: true });
      expect((await s.sh("touch b")).status).toBe(1);
      expect(s.session.enclosure.view).toMatchObject({ state: "read-only", stale: false });
      expect(s.received().slice(3, 5)).toMatchObject([
        { method: "initialize" },
        { method: expect.stringMatching(/resume|load/), params: { sessionId: "session-1" } },
      ]);
      expect(s.entries("agent")).toEqual([]);
    },
  );

  test("says that a new session is needed where the agent cannot resume, and is not shown tighter than it is", async () => {
    const s = sandboxed();
    await s.sh("true");
    s.change({ policy: "deny" });
    await s.sh("true");
    expect([s.notices(), s.session.enclosure.view]).toMatchObject([
      [expect.stringContaining("A new session is needed")],
      { state: "writable", stale: true },
    ]);
  });

  test("cannot be required of a session that started without one", async () => {
    const s = sandboxed({ profile: { sandbox: "off" } });
    expect(() => s.change({})).toThrow("requires a sandbox");
  });

  test("lets a login run outside it", async () => {
    const scratch = useScratch();
    const config = {
      needsLogin: "session/new",
      credentials: scratch.path("../outside/credentials"),
      hello: { authMethods: [{ id: "browser", name: "Browser" }] },
    };
    const s = sandboxed({ scratch, config, person: { chooseLogin: async (_, logins) => logins[0] } });
    expect([(await s.sh("touch ../outside/a")).status, readdirSync(s.outside)]).toEqual([1, ["credentials"]]);
  });

  test("names a command that is missing inside it", async () => {
    const s = sandboxed({ agent: { command: "gatehouse-no-such-agent" } });
    await s.sh("true");
    expect(s.notices()).toEqual([expect.stringContaining('"gatehouse-no-such-agent" was not found')]);
  });
});

describe.runIf(linux)("with no sandbox that works", () => {
  test.each([
    ["missing", undefined, "apt-get install bubblewrap"],
    ["failing", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1", "user namespaces"],
    ["leaking", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "did not stop a write outside"],
  ])("a %s bwrap lets auto start with a mark, and makes required refuse", async (_, body, why) => {
    const scratch = useScratch();
    if (body) chmodSync(scratch.write("../outside/bwrap", `#!/bin/sh\n${body}\n`), 0o755);
    const run = (profile) =>
      cli(scratch, ["run", "--agent", "demo", "--profile", profile, "hi"], { PATH: scratch.outside });
    expect(await run("read-only")).toMatchObject({ code: 0, stderr: expect.stringMatching(`Not sandboxed.*${why}`) });
    expect(await run("auto-approve")).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
  });
});

test.runIf(linux && find("xdg-dbus-proxy") && find("dbus-daemon") && find("dbus-test-tool"))(
  "an agent that needs the keyring reaches it, and nothing else on the session bus",
  async () => {
    const scratch = useScratch();
    const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${scratch.outside}/bus` };
    const start = (command, ...args) => {
      const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env } });
      onTestFinished(() => void child.kill());
      return child;
    };
    await once(
      start("dbus-daemon", "--session", "--print-address", `--address=${env.DBUS_SESSION_BUS_ADDRESS}`).stdout,
      "data",
    );
    const names = ["org.freedesktop.secrets", "org.freedesktop.systemd1.test"];
    const calls = names.map((name) => `dbus-send --session --print-reply --dest=${name} / a.b.C`);
    for (const name of names) start("dbus-test-tool", "echo", `--name=${name}`);
    await expect.poll(() => asUser(scratch, calls.join(" && "), env)).toContain("method return");
    expect(await sandboxed({ scratch, env, needs: { keyring: true } }).passing(calls)).toEqual(calls.slice(0, 1));
    expect(await sandboxed({ scratch, env }).passing(calls)).toEqual([]);
  },
);
