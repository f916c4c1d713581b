import type { Readable, Writable } from "node:stream";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { cut } from "../text/words";
import { Lines } from "./lines";
import type { Log } from "./log";

/** Nothing more is read from an agent that leaves this much of our answers unread. */
const MAX_UNREAD_BYTES = 64 * 2 ** 20;

/**
 * The agent's pipes as the SDK's stream. The SDK's own framing takes a line of JSON logging for a reply, and its
 * reading of updates drops what it finds invalid, locations among them. So updates go to `onUpdate` as they came.
 */
export function wire(input: Readable, output: Writable, log: Log, onUpdate: (params: unknown) => void): Stream {
  const lines = new Lines(input);
  /** The ids of the requests that await an answer. */
  const [ours, theirs] = [new Set<unknown>(), new Set<unknown>()];

  /** What the SDK gets of a message, if anything. */
  const route = (message: AnyMessage): AnyMessage | undefined => {
    if (!("method" in message)) {
      if (ours.delete(message.id)) return message;
      log.info("Skipped a reply to nothing that was asked.");
      return undefined;
    }
    if (!("id" in message)) {
      if (message.method !== "session/update") return message;
      onUpdate(message.params);
      return undefined;
    }
    if (theirs.size < theirs.add(message.id).size) return message;
    // One answer would stand for both, so an approval of the first could be taken for the second.
    log.info("A request has the id of one that is still open. Both are cancelled.");
    return { jsonrpc: "2.0", method: "$/cancel_request", params: { requestId: message.id } };
  };

  // With no queue, the SDK asks for a message only after it has dispatched the last, so all stay in order.
  const readable = new ReadableStream<AnyMessage>(
    {
      async pull(controller) {
        if (output.writableLength > MAX_UNREAD_BYTES && output.writable)
          await new Promise((resolve) => output.write("", resolve));
        for (;;) {
          const line = lines.take();
          const read = line === undefined ? undefined : readMessage(line, log);
          const message = read && route(read);
          if (message) return controller.enqueue(message);
          if (line !== undefined) continue;
          if (lines.ended) return controller.close();
          await lines.more();
        }
      },
    },
    { highWaterMark: 0 },
  );
  const writable = new WritableStream<AnyMessage>({
    write(message) {
      const line = JSON.stringify(message);
      output.write(`${line}\n`);
      log.trace(() => `to agent: ${line}`);
      if (!("method" in message)) theirs.delete(message.id);
      else if ("id" in message) ours.add(message.id);
    },
  });
  return { readable, writable };
}

function readMessage(line: string, log: Log): AnyMessage | undefined {
  try {
    // An exception for each line of a flood would cost more than the rest of the work.
    const message = line.includes("jsonrpc") ? (JSON.parse(line) as AnyMessage) : undefined;
    if (message?.jsonrpc === "2.0") {
      log.trace(() => `from agent: ${line}`);
      return message;
    }
  } catch {
    // It is logged below, like any other line that is no message.
  }
  if (line.trim() !== "") log.info(`stdout, not a message: ${cut(line, 1000)}`);
  return undefined;
}
