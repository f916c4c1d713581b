import * as z from "zod";
import type { Claim } from "../agents/claim";
import type { Option } from "../policy/action";

/** A field that is missing or malformed counts as not said. */
function lenient<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.optional().catch(undefined);
}

const text = lenient(z.string());
const fields = lenient(z.record(z.string(), z.unknown()));
// A place that cannot be read stays in its list as an empty path, so that the gate refuses it.
const path = z.string().catch("");

export const block = z
  .object({ type: z.string(), text, uri: text, resource: lenient(z.object({ text, uri: text })) })
  .transform(
    (content) => content.text ?? content.resource?.text ?? content.uri ?? content.resource?.uri ?? `[${content.type}]`,
  );

// No SVG, which is a document and not a picture.
export const image = z.object({
  mimeType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
  data: z.string().max(8_000_000),
});

const content = z.discriminatedUnion("type", [
  z.object({ type: z.literal("diff"), path, oldText: text, newText: text }),
  z.object({ type: z.literal("content"), content: z.union([image, block]) }),
  z.object({ type: z.literal("terminal"), terminalId: z.string() }),
]);

// Agents that run commands themselves stream the output in `_meta`.
const streamed = z.object({ data: z.string() });

export const claim = z
  .object({
    toolCallId: z.string(),
    name: text,
    title: text,
    kind: text,
    status: text,
    locations: z
      .array(z.object({ path }).catch({ path: "" }))
      .nullish()
      .catch([{ path: "" }]),
    content: lenient(z.array(lenient(content))),
    rawInput: fields,
    rawOutput: z.unknown().optional(),
    _meta: fields,
  })
  .transform(
    (call): Claim => ({
      id: call.toolCallId,
      name: call.name,
      title: call.title,
      kind: call.kind,
      status: call.status,
      locations: call.locations?.map((location) => location.path),
      diffs: call.content?.flatMap((item) =>
        item?.type === "diff" ? { path: item.path, oldText: item.oldText ?? null, newText: item.newText ?? "" } : [],
      ),
      output:
        call.content
          ?.flatMap((item) => (item?.type === "content" && typeof item.content === "string" ? item.content : []))
          .join("\n") || rawText(call.rawOutput),
      terminals: call.content?.flatMap((item) => (item?.type === "terminal" ? item.terminalId : [])),
      moreOutput:
        call._meta &&
        streamed.safeParse(call._meta.terminal_output_delta ?? call._meta.terminal_output ?? { data: "" }).data?.data,
      images: call.content?.flatMap((item) =>
        item?.type === "content" && typeof item.content !== "string" ? item.content : [],
      ),
      input: call.rawInput,
      meta: call._meta,
    }),
  );

/** Some agents put a command's output only in their own raw form. */
function rawText(raw: unknown): string | undefined {
  if (typeof raw !== "object" || raw === null) return typeof raw === "string" ? raw : undefined;
  return Object.entries(raw).find(([key, value]) => /output$/i.test(key) && typeof value === "string")?.[1];
}

export interface PermissionRequest {
  sessionId: string;
  toolCall: Claim;
  options: Option[];
}

export const permissionRequest: z.ZodType<PermissionRequest> = z.object({
  sessionId: z.string(),
  toolCall: claim,
  options: z.array(z.object({ optionId: z.string(), name: z.string().catch(""), kind: z.string().catch("") })),
});

// Strict, since a command that lost an argument or its folder to lenient parsing would be another command.
export const terminalRequest = z.object({
  sessionId: z.string(),
  command: z.string().min(1),
  args: z.array(z.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
  cwd: z.string().nullish(),
  outputByteLimit: z.number().nonnegative().nullish(),
});

export type TerminalRequest = z.infer<typeof terminalRequest>;
