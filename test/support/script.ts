/** The prompt that makes the scripted agent run `fn(agent, data)` in its own process. */
export function script(fn, data?) {
  return `(agent) => (${fn})(agent, ${JSON.stringify(data)})`;
}
