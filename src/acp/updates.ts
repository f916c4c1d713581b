import * as z from "zod";
import type { Claim } from "../agents/claim";
import { block, claim, image } from "./messages";

const optional = z.string().nullish();
const steps = z.array(z.object({ content: z.string(), status: z.string() }));
const texts = z.array(block).transform((all) => all.join("\n\n"));

type Chunk<Type> = {
  type: Type;
  text: string;
  image: z.infer<typeof image> | undefined;
  messageId: string | undefined;
};

const chunk = <Type extends string>(type: Type): z.ZodType<Chunk<Type>> =>
  z.object({ content: z.unknown(), messageId: optional }).transform(({ content, messageId }) => {
    const picture = (content as { type?: unknown } | undefined)?.type === "image" ? image.parse(content) : undefined;
    return { type, text: picture ? "" : block.parse(content), image: picture, messageId: messageId ?? undefined };
  });

const tool = (announces: boolean): z.ZodType<{ type: "tool"; claim: Claim; announces: boolean }> =>
  claim.transform((call: Claim) => ({ type: "tool" as const, claim: call, announces }));
const controls = z.unknown().transform((report) => ({ type: "controls" as const, report }));
const tagged = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodType<{ type: Type } & z.infer<z.ZodObject<Shape>>> =>
  z.object(shape).transform((fields) => ({ type, ...fields }));

/** One reader for each kind of update in the protocol. In a patch, a missing field stays as it was and null clears it. */
const READERS = {
  user_message_chunk: chunk("user"),
  agent_message_chunk: chunk("agent"),
  agent_thought_chunk: chunk("thought"),
  tool_call: tool(true),
  tool_call_update: tool(false),
  current_mode_update: controls,
  config_option_update: controls,
  plan: z
    .object({ entries: steps })
    .transform(({ entries }) => ({ type: "plan" as const, plan: { planId: "", entries, content: undefined } })),
  plan_update: tagged("plan", {
    plan: z.object({ planId: z.string(), entries: steps.optional(), content: z.string().optional() }),
  }),
  plan_removed: tagged("planRemoved", { planId: z.string() }),
  available_commands_update: tagged("commands", {
    availableCommands: z.array(
      z.object({
        name: z.string(),
        description: z.string().catch(""),
        input: z.object({ hint: z.string() }).nullish(),
      }),
    ),
  }),
  session_info_update: tagged("info", { title: optional }),
  usage_update: tagged("usage", {
    used: z.number(),
    size: z.number(),
    cost: z.object({ amount: z.number(), currency: z.string() }).nullish(),
  }),
  notice: tagged("notice", {
    severity: z.enum(["info", "warning", "error"]).catch("info"),
    title: z.string(),
    description: optional,
  }),
  compaction_update: tagged("compaction", {
    compactionId: z.string(),
    status: z.string(),
    summary: texts.nullish(),
    error: optional,
  }),
  compaction_summary_chunk: tagged("compactionChunk", { compactionId: z.string(), content: block }),
  subagent_update: tagged("subagent", {
    sessionId: z.string(),
    title: optional,
    description: optional,
    cwd: optional,
    state: z.object({ state: z.string() }).nullish(),
  }),
  session_message: tagged("message", { messageId: z.string(), content: texts.nullish() }),
  session_message_chunk: tagged("messageChunk", { messageId: z.string(), content: block }),
};

export type Update = z.infer<(typeof READERS)[keyof typeof READERS]>;

const notification = z.object({ sessionId: z.string(), update: z.looseObject({ sessionUpdate: z.string() }) });

/** Undefined for a kind of update that is newer than Gatehouse. Throws for a malformed one. */
export function readUpdate(params: unknown): { sessionId: string; update: Update | undefined } {
  const { sessionId, update } = notification.parse(params);
  const reader = Object.hasOwn(READERS, update.sessionUpdate)
    ? READERS[update.sessionUpdate as keyof typeof READERS]
    : undefined;
  return { sessionId, update: reader?.parse(update) };
}
