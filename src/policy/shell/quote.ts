/** The shell line that runs exactly these words. */
export function joinWords(words: readonly string[]): string {
  return words.map((word, index) => (isPlain(word, index) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

function isPlain(word: string, index: number): boolean {
  return /^[\w@%+:,./=-]+$/.test(word) && !(index === 0 && word.includes("="));
}
