import * as z from "zod";
import { settingsSchema } from "./schema";

/** `contributes.configuration` for package.json. Machine scope keeps a repository from setting a key. */
export function configuration(): object {
  const properties = Object.entries(settingsSchema.shape).map(([key, schema]) => {
    const { $schema: _, ...json } = z.toJSONSchema(schema, { target: "draft-7", io: "input" });
    const scope = key === "restrict" ? "resource" : "machine";
    return [`gatehouse.${key}`, { ...json, default: json.type === "object" ? {} : "", scope }];
  });
  return { title: "Gatehouse", properties: Object.fromEntries(properties) };
}
