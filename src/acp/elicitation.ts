import * as z from "zod";

const maybe = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
const choices = z.array(
  z.union([
    z.string().transform((value) => ({ const: value, title: value })),
    z.object({ const: z.string(), title: z.string() }),
  ]),
);

const property = z
  .object({
    type: z.enum(["string", "number", "integer", "boolean", "array"]),
    title: maybe(z.string()),
    description: maybe(z.string()),
    format: maybe(z.string()),
    pattern: maybe(z.string()),
    default: maybe(z.union([z.string(), z.number(), z.boolean(), z.array(z.string())])),
    ...(Object.fromEntries(
      ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"].map((key) => [key, maybe(z.number())]),
    ) as Record<`${"min" | "max"}${"imum" | "Length" | "Items"}`, z.ZodType<number | undefined>>),
    enum: maybe(choices),
    oneOf: maybe(choices),
    items: maybe(z.object({ enum: maybe(choices), anyOf: maybe(choices) })),
  })
  .transform((field) => ({
    type: field.type,
    title: field.title,
    description: field.description,
    format: field.format,
    pattern: field.pattern,
    initial: field.default,
    min: field.minimum ?? field.minLength ?? field.minItems,
    max: field.maximum ?? field.maxLength ?? field.maxItems,
    choices: field.oneOf ?? field.enum ?? field.items?.anyOf ?? field.items?.enum,
  }));

const fields = z
  .object({ properties: z.record(z.string(), property).default({}), required: z.array(z.string()).nullish() })
  .transform(({ properties, required }) =>
    Object.entries(properties).map(([name, field]) => ({
      name,
      required: required?.includes(name) ?? false,
      ...field,
    })),
  );

const common = z.object({ message: z.string(), sessionId: z.string().optional() });

/** A mode or a type of field that Gatehouse cannot show is refused as invalid. */
export const elicitationRequest = z.discriminatedUnion("mode", [
  common.extend({ mode: z.literal("form"), requestedSchema: fields }),
  common.extend({ mode: z.literal("url"), elicitationId: z.string(), url: z.url({ protocol: /^https?$/ }) }),
]);

export type ElicitationRequest = z.infer<typeof elicitationRequest>;
export type Field = z.infer<typeof fields>[number];
export type FormValues = Record<string, string | number | boolean | string[]>;
export type ElicitationAnswer = { action: "accept"; content?: FormValues } | { action: "decline" | "cancel" };
