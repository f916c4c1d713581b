import type { Agent } from "../agents/catalogue";
import { type Action, isChange } from "../policy/action";
import type { Verdict } from "../policy/decide";
import type { Context } from "../policy/profile";
import { whyAsked } from "../policy/steps";
import { suggestRules } from "../policy/suggest";
import { digest, type FindDocument, readTextFile, stamp } from "../workspace/text-file";
import { placeDiff } from "./change";
import { Question } from "./question";
import type { Request } from "./request";
import { summarise } from "./summary";
import type { Turn } from "./turn";

export interface Prepared {
  question: Question;
  /** Whether every file that the question is about is still as it was shown. */
  isCurrent(): Promise<boolean>;
}

interface Surroundings {
  agent: Agent;
  workspace: string;
  turn: Turn;
  findDocument: FindDocument;
  context: Context;
  verdict: Verdict;
}

interface Look {
  realPath: string;
  /** Null if the file is missing, and undefined if it is no text file. */
  text: string | null | undefined;
  /** It has unsaved text, and the agent works from the disk. */
  unseen: boolean;
  stamp: string;
}

/** Looks at the files that a request would change, and words the question. */
export async function prepareQuestion(request: Request, action: Action, around: Surroundings): Promise<Prepared> {
  const paths = isChange(action.kind) ? action.locations.flatMap(({ realPath }) => realPath ?? []) : [];
  const lookAtAll = (): Promise<Look[]> => Promise.all([...new Set(paths)].map((path) => look(path, around)));
  const looks = await lookAtAll();
  const changes = (request.diffs ?? []).flatMap((diff) => {
    const realPath = action.locations.find(({ path }) => path === diff.path)?.realPath;
    return realPath ? placeDiff(diff, realPath, looks.find((file) => file.realPath === realPath)?.text) : [];
  });
  const summary = summarise({
    agent: around.agent.label,
    workspace: around.workspace,
    action,
    changes,
    input: request.input,
    env: request.facts.env,
    why: whyAsked(action, around.context, around.verdict),
    unsaved: looks.filter(({ unseen }) => unseen).map(({ realPath }) => realPath),
  });
  return {
    question: new Question(action, summary, changes, suggestRules(action, around.context)),
    isCurrent: async () => (await lookAtAll()).every((now, index) => isSame(looks[index] as Look, now)),
  };
}

async function look(realPath: string, { agent, turn, findDocument }: Surroundings): Promise<Look> {
  const file = await readTextFile(realPath, findDocument).catch(() => undefined);
  const known = turn.known.get(realPath);
  const seen = !agent.adapter?.writesItself && file && known && "digest" in known && known.digest === digest(file.text);
  const unseen = (findDocument(realPath)?.unsaved ?? false) && !seen;
  return { realPath, text: file?.text, unseen, stamp: stamp(realPath) };
}

function isSame(then: Look, now: Look): boolean {
  // Saving unsaved text changes nothing for an agent that read the buffer, but puts it in the way of one that did not.
  const diskMatters = then.text === undefined || then.unseen;
  return then.text === now.text && (!diskMatters || then.stamp === now.stamp);
}
