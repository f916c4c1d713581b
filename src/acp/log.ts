const MAX_PER_SECOND = 100;

export interface Log {
  info(line: string): void;
  /** Takes a function, so that the wire costs nothing while no one reads it. */
  trace(line: () => string): void;
}

/** An agent that floods its output must not flood the log, which the editor keeps in memory and on disk. */
export function rationed(log: Log): Log {
  let [second, lines] = [0, 0];
  return {
    trace: (line) => log.trace(line),
    info(line) {
      const now = Math.floor(performance.now() / 1000);
      [second, lines] = [now, now === second ? lines + 1 : 1];
      if (lines <= MAX_PER_SECOND) log.info(line);
      else if (lines === MAX_PER_SECOND + 1) log.info("The agent's further output in this second is not logged.");
    },
  };
}
