export interface CallName {
  tool: string;
  operation: string;
}

/** Splits `tool.<name>.<operation>`. A tool's name has no dot, and an operation's may have many. */
export function parseCall(uses: string): CallName | null {
  const [, tool, operation] = /^tool\.([^.]+)\.(.+)$/s.exec(uses) ?? [];
  return tool && operation ? { tool, operation } : null;
}

export function callName({ tool, operation }: CallName): string {
  return `tool.${tool}.${operation}`;
}

/** A grant names one call, or by a bare name all of a tool's. */
export function parseGrant(grant: string): { tool: string; operation?: string } {
  return parseCall(grant) ?? { tool: grant };
}

/** Whether a list of grants names the call. `requiredFor` is such a list too. */
export function grantsCover(grants: readonly string[], call: CallName): boolean {
  return grants.includes(call.tool) || grants.includes(callName(call));
}

/** Whether one of the entries covers the effect, as `github` covers `github.read`. */
export function coversEffect(entries: readonly string[], effect: string): boolean {
  return entries.some((entry) => effect === entry || effect.startsWith(`${entry}.`));
}
