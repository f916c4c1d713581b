import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeServer, sh } from "./provision.mjs";

export const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "git.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
  "workbench.colorTheme": process.env.GATEHOUSE_THEME,
  "remote.autoForwardPorts": false,
};

/** A browser's window is a remote one, and takes keys of machine scope from the second file alone. */
export function writeUserSettings(folder, settings) {
  const all = JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2);
  for (const level of ["User", "Machine"]) {
    mkdirSync(join(folder, "data", level), { recursive: true });
    writeFileSync(join(folder, "data", level, "settings.json"), all);
  }
}

/** Serves VS Code on loopback, with all its data in `folder`. With no password, anyone on this machine can use it. */
export async function serve({ folder, env, vsix, password, trust = false }) {
  const { node, entry } = await codeServer();
  const config = join(folder, "code-server.yaml");
  writeFileSync(config, password ? `auth: password\npassword: "${password}"\n` : "auth: none\n", { mode: 0o600 });
  const base = [
    entry,
    "--config",
    config,
    "--user-data-dir",
    join(folder, "data"),
    "--extensions-dir",
    join(folder, "extensions"),
  ];
  const options = { env: { ...env, EXTENSIONS_GALLERY: "{}" } };
  if (vsix) sh(node, [...base, "--install-extension", vsix], { ...options, stdio: ["ignore", "ignore", "inherit"] });

  const flags = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const server = spawn(node, [...base, ...flags, ...(trust ? [] : ["--disable-workspace-trust"])], {
    ...options,
    detached: true,
  });
  const exited = once(server, "exit");
  let output = "";
  const url = await new Promise((resolve, reject) => {
    const read = (chunk) => {
      output = (output + chunk).slice(-10_000);
      const address = /HTTP server listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(output)?.[1];
      if (address) resolve(address);
    };
    server.stdout.on("data", read);
    server.stderr.on("data", read);
    exited.then(() => reject(new Error(`code-server ended:\n${output}`)), reject);
  });
  return {
    url,
    exited,
    async stop() {
      if (server.exitCode === null && server.signalCode === null) process.kill(-Number(server.pid), "SIGKILL");
      await exited;
    },
  };
}
