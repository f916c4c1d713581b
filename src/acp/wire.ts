import type { Readable, Writable } from "node:stream";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { cut } from "../text/words";

const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
const NEWLINE = 0x0a;

export interface Log {
  info(line: string): void;
  /** Takes a function, so that the wire costs nothing while no one reads it. */
  trace(line: () => string): void;
}

/**
 * The agent's pipes as the SDK's stream. The SDK's own framing takes a line of JSON logging for a reply, and its
 * reading of updates drops what it finds invalid, locations among them. So updates go to `onUpdate` as they came.
 */
export function wire(input: Readable, output: Writable, log: Log, onUpdate: (params: unknown) => void): Stream {
  const lines = splitLines(input);
  // With no queue, the SDK asks for a message only after it has dispatched the last, so all stay in order.
  const readable = new ReadableStream<AnyMessage>(
    {
      async pull(controller) {
        for (let next = await lines.next(); !next.done; next = await lines.next()) {
          const message = readMessage(next.value, log);
          if (!message) continue;
          if ("method" in message && message.method === "session/update" && !("id" in message))
            onUpdate(message.params);
          else return controller.enqueue(message);
        }
        controller.close();
      },
    },
    { highWaterMark: 0 },
  );
  const writable = new WritableStream<AnyMessage>({
    write(message) {
      const line = JSON.stringify(message);
      log.trace(() => `to agent: ${line}`);
      output.write(`${line}\n`);
    },
  });
  return { readable, writable };
}

const envelope = z.object({ jsonrpc: z.literal("2.0") });

function readMessage(line: string, log: Log): AnyMessage | undefined {
  try {
    const message: unknown = JSON.parse(line);
    envelope.parse(message);
    log.trace(() => `from agent: ${line}`);
    return message as AnyMessage;
  } catch {
    if (line.trim() !== "") log.info(`stdout, not a message: ${cut(line, 1000)}`);
    return undefined;
  }
}

/** Node's readline has no limit on a line's length, and also breaks at U+2028, which JSON leaves as it is. */
async function* splitLines(input: Readable): AsyncGenerator<string, void> {
  let parts: Buffer[] = [];
  let size = 0;
  // The pipe stays open on an error, or the agent would die of that and hide the cause.
  for await (const chunk of input.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
      [parts, size, start] = [[], 0, end + 1];
    }
    parts.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > MAX_MESSAGE_BYTES) throw new Error(`It sent a message over ${MAX_MESSAGE_BYTES / 2 ** 20} MB.`);
  }
  yield Buffer.concat(parts).toString();
}
