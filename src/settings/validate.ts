import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import type { Override } from "../policy/profile";
import { readSettingsFile } from "./file";
import { overrideOf } from "./profiles";
import { Refusal } from "./refusal";
import { overrideSchema, type Settings, settingsSchema } from "./schema";

export function parseSettings(value: unknown, origin: string): Settings {
  return validate(settingsSchema, value === undefined ? {} : value, origin, ["gatehouse"]);
}

/** All that is taken from a workspace's `gatehouse` settings. */
export function parseRestriction(value: unknown, origin: string): Override[] {
  const schema = z.object({ restrict: overrideSchema.optional() }).optional();
  const restrict = validate(schema, value, origin, ["gatehouse"])?.restrict;
  return restrict ? [overrideOf(restrict, origin)] : [];
}

export function readSettings(file: string): Settings {
  return parseSettings(readSettingsFile(file), file);
}

export function readRestriction(folder: string): Override[] {
  const path = join(folder, ".vscode", "settings.json");
  return existsSync(path) ? parseRestriction(readSettingsFile(path), path) : [];
}

export function parseOverride(value: unknown, origin: string): Override {
  return overrideOf(validate(overrideSchema, value, origin, []), origin);
}

function validate<T>(schema: z.ZodType<T>, value: unknown, origin: string, root: string[]): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => {
    const key = (...more: string[]): string => toDotPath([...root, ...issue.path, ...more]);
    if (issue.code === "unrecognized_keys") return issue.keys.map((name) => `${key(name)}: no such setting`);
    return `${key()}: ${issue.message}`;
  });
  throw new Refusal(`Invalid settings in ${origin}:\n${problems.join("\n")}`);
}
