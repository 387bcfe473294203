export const VERSIONED_DISPATCH = 'AGENT_VERSIONED_DISPATCH_ENABLED';
export const FLAG_NAMES = [VERSIONED_DISPATCH] as const;
export type FlagName = (typeof FLAG_NAMES)[number];

/** Where flags are kept. A host application can put its own flag service in this place. */
export abstract class FlagSource {
  abstract isEnabled(name: FlagName): Promise<boolean>;
  abstract set(name: FlagName, enabled: boolean): Promise<void>;
}
