export const EXIT = { done: 0, failed: 1, refused: 2, unsafe: 3, interrupted: 130 } as const;
