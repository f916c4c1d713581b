import { LLMock } from "@copilotkit/aimock";

/** A scripted model. `steps` maps a phrase in the prompt to the tool call that it answers with, then to its last words. */
export async function startModel(steps) {
  const model = new LLMock({ port: 0, host: "127.0.0.1" });
  for (const [phrase, { name, input, says = "That is done." }] of Object.entries<any>(steps)) {
    const call = { toolCalls: [{ name, arguments: JSON.stringify(input) }] };
    model.on(
      { userMessage: phrase, toolName: name, predicate: ({ messages }) => messages.at(-1).role !== "tool" },
      call,
    );
    model.on({ userMessage: phrase }, { content: says });
  }
  model.on({ predicate: () => true }, { content: "Nothing to do." });
  await model.start();
  return model;
}
