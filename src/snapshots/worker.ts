// The thread in which snapshots are taken and undone, so that their synchronous calls block nobody.
import { parentPort } from "node:worker_threads";
import type { Rule } from "../policy/rule";
import { messageOf } from "../text/words";
import type { Evidence } from "./causes";
import { finishInterrupted, type Ground, Recorder } from "./recorder";
import { type UndoRequest, undo } from "./undo";

let recorder: Recorder | undefined;

const jobs = {
  start(ground: Ground): void {
    recorder = new Recorder(ground, (done, total) =>
      parentPort?.postMessage({ progress: [done, total] } satisfies Reply),
    );
    recorder.start();
  },
  begin: ({ id, protections }: { id: string; protections: Rule[] }) => (recorder as Recorder).begin(id, protections),
  end: (evidence: Evidence) => (recorder as Recorder).end(evidence),
  close: () => recorder?.close(),
  undo(request: UndoRequest) {
    finishInterrupted(request.state, request.workspace);
    return undo(request);
  },
};

export type Jobs = typeof jobs;
export type Reply = { progress: [number, number] } | { result: unknown } | { error: string };

parentPort?.on("message", ({ job, input }: { job: keyof Jobs; input: never }) => {
  try {
    parentPort?.postMessage({ result: jobs[job](input) } satisfies Reply);
  } catch (error) {
    const full = (error as NodeJS.ErrnoException).code === "ENOSPC";
    parentPort?.postMessage({
      error: full ? "The disk that holds Gatehouse's state is full." : messageOf(error),
    } satisfies Reply);
  }
});
