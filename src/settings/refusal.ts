/** Gatehouse will not start as asked. The message names the cause and the fix. */
export class Refusal extends Error {}
