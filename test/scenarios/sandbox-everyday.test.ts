import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { describe, expect, onTestFinished, test } from "vitest";
import { startRegistry } from "../support/local-registry";
import { find } from "../support/provision.mjs";
import { asUser, hasSandbox, RESUMES, sandboxed, useRepository } from "../support/sandbox";
import { useScratch } from "../support/scratch";

// sshd switches users, which takes the real root, and its fixed port takes the tests' own network.
const canServeSsh =
  find("/usr/sbin/sshd") &&
  process.env.GATEHOUSE_OFFLINE &&
  readFileSync("/proc/self/uid_map", "utf8").includes("4294967295");

const ok = (output = "") => ({ status: 0, output: expect.stringContaining(output) });

describe.runIf(hasSandbox)("everyday work does not notice the sandbox", () => {
  test("git commit, also in a worktree and from a subfolder", async () => {
    const scratch = useRepository({ ".gitignore": ".env\n", ".env": "KEY=1", "app/keep": "" });
    asUser(scratch, "git worktree add -q ../outside/tree");
    for (const folder of [".", "app", "../outside/tree"]) {
      const s = sandboxed({ scratch, folders: [scratch.path(folder)] });
      expect(await s.sh("echo $RANDOM > a && git add -A . && git commit -m change && ! git config a.b c")).toEqual(
        ok("change"),
      );
    }
  });

  test("npm install and test, with a private cache", async () => {
    const scratch = useScratch({ "package.json": JSON.stringify({ scripts: { test: "ls node_modules/.bin" } }) });
    const registry = await startRegistry(scratch);
    onTestFinished(registry.stop);
    const s = sandboxed({ scratch, env: { npm_config_registry: registry.url, npm_config_update_notifier: "false" } });
    expect([await s.sh("npm install --no-audit @acme/npm-agent && npm test"), readdirSync(scratch.home)]).toEqual([
      ok("acme"),
      [],
    ]);
  });

  test.runIf(find("python3"))("a Python venv", async () => {
    const line =
      "python3 -m venv --without-pip .venv && .venv/bin/python -c 'import multiprocessing as m, sys; m.Lock(); print(sys.prefix)'";
    expect(await sandboxed().sh(line)).toEqual(ok(".venv"));
  });

  test.runIf(find("cargo"))("cargo build, with the user's own cargo settings", async () => {
    const scratch = useScratch({ "../home/.cargo/config.toml": '[alias]\nmine = "run"\n' });
    const s = sandboxed({
      scratch,
      env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${homedir()}/.rustup`, CARGO_HOME: null },
    });
    expect(await s.sh("cargo init -q --vcs none && cargo build -q --offline && cargo mine -q --offline")).toEqual(
      ok("Hello, world!"),
    );
  });

  test("a dev server on localhost, name lookup, and a server on standard input as MCP has them", async () => {
    const s = sandboxed();
    const [port, name, reply] = await s.turn(async (agent) => {
      const server = agent.require("node:http").createServer((_, response) => response.end("served"));
      await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
      const { address } = await agent.require("node:dns").promises.lookup("localhost", 4);
      return [
        server.address().port,
        address,
        agent.shell("cat /etc/resolv.conf >/dev/null && echo ping | node -e 'process.stdin.pipe(process.stdout)'")
          .output,
      ];
    });
    expect([await (await fetch(`http://127.0.0.1:${port}`)).text(), name, reply]).toEqual([
      "served",
      "127.0.0.1",
      "ping\n",
    ]);
  });
});

describe.runIf(hasSandbox)(
  "a command that fails on the sandbox is explained, and the offered setting lets it pass",
  () => {
    async function failsUntilOffered(scratch, line, env = {}) {
      const s = sandboxed({ scratch, config: RESUMES, env });
      const before = await s.sh(line);
      const grant = s.takeOffer();
      return { failed: before.status !== 0, grant, after: await s.sh(line), s };
    }

    test("git push -u", async () => {
      const scratch = useRepository();
      asUser(scratch, "git init -q --bare remote.git && git remote add origin remote.git");
      expect(await failsUntilOffered(scratch, "git push -u origin main; git config branch.main.remote")).toMatchObject({
        failed: true,
        grant: { key: "writable", value: scratch.path(".git/config") },
        after: ok("origin"),
      });
    });

    test("a hook installer", async () => {
      const scratch = useRepository();
      expect(
        await failsUntilOffered(scratch, `node -e 'require("fs").writeFileSync(".git/hooks/pre-commit", "")'`),
      ).toMatchObject({
        failed: true,
        grant: { key: "writable", value: scratch.path(".git/hooks") },
        after: ok(),
      });
    });

    test.each(["node --env-file=.env -p process.env.KEY", ". ./.env && echo $KEY"])(
      "a program that loads .env: %s",
      async (line) => {
        const scratch = useScratch({ ".env": "KEY=sesame\n" });
        const result = await failsUntilOffered(scratch, line);
        expect(result).toMatchObject({
          failed: true,
          grant: { key: "readable", value: scratch.path(".env") },
          after: ok("sesame"),
        });
        expect(result.s.notices()[1]).toContain("could not read .env");
      },
    );

    async function withSshAgent() {
      const scratch = useRepository();
      const env = { SSH_AUTH_SOCK: scratch.path("../outside/ssh.sock") };
      const agent = spawn("ssh-agent", ["-D", "-a", env.SSH_AUTH_SOCK]);
      onTestFinished(() => void agent.kill());
      await expect.poll(() => scratch.exists(env.SSH_AUTH_SOCK)).toBe(true);
      asUser(
        scratch,
        "mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/key; ssh-add -q ~/.ssh/key; git config gpg.format ssh; git config user.signingkey ~/.ssh/key.pub",
        env,
      );
      return { scratch, env };
    }

    test.runIf(find("ssh-agent") && canServeSsh)("a push over ssh", async () => {
      const { scratch, env } = await withSshAgent();
      const server = scratch.write(
        "../outside/sshd_config",
        `HostKey ${scratch.outside}/host\nAuthorizedKeysFile ${scratch.home}/.ssh/key.pub\nStrictModes no\nListenAddress 127.0.0.1:2222\nPidFile none\n`,
      );
      asUser(scratch, "ssh-keygen -qt ed25519 -N '' -f ../outside/host; git init -q --bare ../outside/remote.git");
      // sshd wants a folder in /run, so it gets a /run of its own.
      const sshd = spawn("unshare", [
        "-m",
        "sh",
        "-c",
        `mount -t tmpfs none /run && mkdir -m 755 /run/sshd && exec /usr/sbin/sshd -De -f ${server}`,
      ]);
      onTestFinished(() => void sshd.kill());
      await once(sshd.stderr, "data");
      const ssh =
        "ssh -F none -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o IdentityFile=none";
      const line = `GIT_SSH_COMMAND='${ssh}' git push ssh://127.0.0.1:2222${scratch.outside}/remote.git main`;
      expect(await failsUntilOffered(scratch, line, env)).toMatchObject({
        failed: true,
        grant: { key: "keyAgents", value: "ssh" },
        after: ok("main -> main"),
      });
    });

    test.runIf(find("ssh-agent"))("a commit that is signed through the ssh agent, whose key stays hidden", async () => {
      const { scratch, env } = await withSshAgent();
      const result = await failsUntilOffered(scratch, "git commit -S --allow-empty -m signed", env);
      expect(result).toMatchObject({ failed: true, grant: { key: "keyAgents", value: "ssh" }, after: ok("signed") });
      expect(await result.s.passing(["cat ~/.ssh/key"])).toEqual([]);
    });

    test.runIf(find("gpg"))("a commit that is signed through the gpg agent, whose key stays hidden", async () => {
      const scratch = useRepository();
      asUser(scratch, "gpg -q --batch --passphrase '' --quick-generate-key 'Test <test@example.com>' ed25519");
      onTestFinished(() => void asUser(scratch, "gpgconf --kill all"));
      const result = await failsUntilOffered(scratch, "git commit -S --allow-empty -m signed");
      expect(result).toMatchObject({ failed: true, grant: { key: "keyAgents", value: "gpg" }, after: ok("signed") });
      expect(await result.s.passing(["cat ~/.gnupg/private-keys-v1.d/*.key"])).toEqual([]);
    });
  },
);
