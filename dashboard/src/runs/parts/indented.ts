const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;
/** Past this depth the indents would outgrow the text. */
const MAX_DEPTH = 20;

/** JSON laid out on lines, or any other text as it is. Parsing it and writing it again would round large numbers. */
export function indented(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_DEPTH))}`;
  return text.replace(TOKEN, (token) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === '{' || token === '[' || token === ',') return token + newLine();
    if (token === '}' || token === ']') return newLine() + token;
    return token === ':' ? ': ' : token.trim();
  });
}
