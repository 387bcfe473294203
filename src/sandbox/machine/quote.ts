/** One word of a shell's command. */
export const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
