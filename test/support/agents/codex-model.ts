import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Like `startModel`, over the Responses API. A step whose `input` is text is a free-form call, which aimock cannot send. */
export async function startResponsesModel(steps) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    const body: any = await json(request);
    const id = `${requests.push(body)}`;
    const events = [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: answer(steps, body, id) },
      { type: "response.completed", response: { id } },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as any).port}`,
    getRequests: () => requests,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

function answer(steps, { input: items, model }, id) {
  const say = (text) => ({ type: "message", role: "assistant", id, content: [{ type: "output_text", text }] });
  const texts = items.map(({ role, content }) => (role === "user" ? content.map(({ text }) => text).join("\n") : ""));
  const phraseIn = (text) => Object.keys(steps).find((phrase) => text.includes(phrase));
  const at = texts.findLastIndex(phraseIn);
  if (at < 0) return say("Nothing to do.");
  const phrase = phraseIn(texts[at]);
  const step = steps[phrase];
  const prompt = texts[at].slice(texts[at].lastIndexOf(phrase));
  const { name, namespace, input, says = "That is done." } = typeof step === "function" ? step(prompt) : step;
  // Codex asks its small model for a title.
  if (model.endsWith("luna") || items.slice(at).some(({ call_id }) => call_id)) return say(says);
  const call = { name, namespace, call_id: `call_${id}` };
  return typeof input === "string"
    ? { type: "custom_tool_call", ...call, input }
    : { type: "function_call", ...call, arguments: JSON.stringify(input) };
}
