import { LLMock } from "@copilotkit/aimock";

/**
 * A scripted model. `steps` maps a phrase in the prompt to the tool call `{ name, input, says }` that it answers with,
 * or to a function from the prompt to that call. After the tool's result it says `says`.
 */
export async function startModel(steps) {
  const model = new LLMock({ port: 0, host: "127.0.0.1" });
  // The mock's own journal drops large bodies.
  const requests = [];
  model.on({ predicate: () => true }, ({ messages, tools }) => {
    requests.push({ messages, tools });
    const texts = messages.map(({ role, content }) => (role === "user" ? textOf(content) : ""));
    const phraseIn = (text) =>
      Object.keys(steps)
        .filter((phrase) => text.includes(phrase))
        .sort((a, b) => text.lastIndexOf(b) - text.lastIndexOf(a))[0];
    const at = texts.findLastIndex(phraseIn);
    const phrase = at < 0 ? undefined : phraseIn(texts[at]);
    if (!phrase) return { content: "Nothing to do." };
    const step = steps[phrase];
    const {
      name,
      input,
      says = "That is done.",
    } = typeof step === "function" ? step(texts[at].slice(texts[at].lastIndexOf(phrase))) : step;
    // Agents also call the model with no tools, for a title or a summary.
    const calls =
      tools?.some((tool) => tool.function?.name === name) &&
      !messages.slice(at + 1).some(({ role }) => role === "assistant");
    return calls ? { toolCalls: [{ name, arguments: JSON.stringify(input) }] } : { content: says };
  });
  await model.start();
  return Object.assign(model, { getRequests: () => requests });
}

function textOf(content) {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");
}
