import { Worker } from "node:worker_threads";
import type { Jobs, Reply } from "./worker";

/** Our end of the snapshot worker. Jobs run one after another. */
export class Thread {
  private readonly worker: Worker;
  private readonly waiting: { resolve: (result: never) => void; reject: (error: Error) => void }[] = [];
  private failure?: Error;

  constructor(script: string, onProgress?: (done: number, total: number) => void) {
    // Under a lower ceiling, V8 collects sooner.
    this.worker = new Worker(script, { resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 1000 } });
    this.worker.on("message", (reply: Reply) => {
      if ("progress" in reply) onProgress?.(...reply.progress);
      else if ("error" in reply) this.waiting.shift()?.reject(new Error(reply.error));
      else this.waiting.shift()?.resolve(reply.result as never);
    });
    this.worker.on("error", (error) => (this.failure = error));
    this.worker.on("exit", () => {
      this.failure ??= new Error("The snapshots were stopped.");
      for (const { reject } of this.waiting.splice(0)) reject(this.failure);
    });
  }

  run<Job extends keyof Jobs>(job: Job, ...[input]: Parameters<Jobs[Job]>): Promise<ReturnType<Jobs[Job]>> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.waiting.push({ resolve, reject });
      this.worker.postMessage({ job, input });
    });
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}
