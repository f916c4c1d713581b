import { parentPort, Worker } from "node:worker_threads";
import { messageOf } from "../text/words";

/** A job may `tell` of its progress before it returns. */
type Jobs = Record<string, (input: never, tell: (part: unknown) => void) => unknown>;
type Reply = { id: number } & ({ part: unknown } | { result: unknown } | { error: string });
type Told<Job> = Job extends (input: never, tell: (part: infer Part) => void) => unknown ? Part : never;

interface Waiting {
  resolve: (result: never) => void;
  reject: (error: Error) => void;
  onPart?: (part: never) => void;
}

/** Our end of a worker thread, in which synchronous calls block nobody. */
export class Thread<Own extends Jobs> {
  private readonly worker: Worker;
  private readonly waiting = new Map<number, Waiting>();
  private sent = 0;
  private failure?: Error;

  constructor(script: string) {
    // Under a lower ceiling, V8 collects sooner.
    this.worker = new Worker(script, {
      resourceLimits: { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 1000 },
    });
    this.worker.on("message", (reply: Reply) => {
      const waiting = this.waiting.get(reply.id);
      if ("part" in reply) return waiting?.onPart?.(reply.part as never);
      this.waiting.delete(reply.id);
      if ("error" in reply) waiting?.reject(new Error(reply.error));
      else waiting?.resolve(reply.result as never);
    });
    this.worker.on("error", (error) => (this.failure = error));
    this.worker.on("exit", () => {
      this.failure ??= new Error("The work was stopped.");
      for (const { reject } of this.waiting.values()) reject(this.failure);
      this.waiting.clear();
    });
  }

  run<Job extends keyof Own>(
    job: Job,
    input: Parameters<Own[Job]>[0],
    onPart?: (part: Told<Own[Job]>) => void,
  ): Promise<Awaited<ReturnType<Own[Job]>>> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.waiting.set(++this.sent, { resolve, reject, onPart });
      this.worker.postMessage({ id: this.sent, job, input });
    });
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}

/** The worker's end. */
export function serve(jobs: Jobs): void {
  const reply = (message: Reply): void => parentPort?.postMessage(message);
  parentPort?.on("message", async ({ id, job, input }: { id: number; job: string; input: never }) => {
    try {
      reply({ id, result: await jobs[job]?.(input, (part) => reply({ id, part })) });
    } catch (error) {
      const full = (error as NodeJS.ErrnoException).code === "ENOSPC";
      reply({ id, error: full ? "The disk is full." : messageOf(error) });
    }
  });
}
