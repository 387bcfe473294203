/** Whatever may hold a colon that is no parameter comes first, and is passed over. */
const TOKEN = new RegExp(
  [
    /\bE'(?:\\.|''|[^'\\])*'|'[^']*'|"[^"]*"/, // strings and quoted names
    /\$(?<tag>[a-z_]\w*|)\$.*?\$\k<tag>\$/, // dollar quotes
    /--[^\n]*|\/\*.*?\*\//, // comments
    /(?<![\w:)\]]):(?<name>[a-z_]\w*(?:\.[a-z_]\w*)*)/, // not in a cast or a slice
  ]
    .map(({ source }) => source)
    .join('|'),
  'gis',
);

/** SQL as PostgreSQL takes it, with a number for each `:name`, and the names in the order of their numbers. */
export function numberParameters(sql: string): { text: string; names: string[] } {
  const numbers = new Map<string, number>();
  const text = sql.replace(TOKEN, (token, _tag, name?: string) => {
    if (!name) return token;
    if (!numbers.has(name)) numbers.set(name, numbers.size + 1);
    return `$${numbers.get(name)}`;
  });
  return { text, names: [...numbers.keys()] };
}

/** The SQL without its strings, quoted names, comments and parameters. */
export const bareSql = (sql: string): string => sql.replace(TOKEN, ' ');
