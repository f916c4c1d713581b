// The thread in which snapshots are taken and undone.
import type { Rule } from "../policy/rule";
import { serve } from "../workspace/thread";
import type { Evidence } from "./causes";
import { finishInterrupted, type Ground, Recorder } from "./recorder";
import { type UndoRequest, undo } from "./undo";

type Tell = (progress: { done: number; total: number }) => void;

let recorder: Recorder | undefined;
let tellProgress: Tell;

const jobs = {
  start(ground: Ground, tell: Tell): void {
    tellProgress = tell;
    recorder = new Recorder(ground, (done, total) => tellProgress({ done, total }));
    recorder.start();
  },
  begin({ id, protections }: { id: string; protections: Rule[] }, tell: Tell) {
    tellProgress = tell;
    return (recorder as Recorder).begin(id, protections);
  },
  end(evidence: Evidence, tell: Tell) {
    tellProgress = tell;
    return (recorder as Recorder).end(evidence);
  },
  close: () => recorder?.close(),
  undo(request: UndoRequest) {
    finishInterrupted(request.state, request.workspace);
    return undo(request);
  },
};

export type SnapshotJobs = typeof jobs;

serve(jobs);
