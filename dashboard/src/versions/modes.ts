/** Which runs a deploy is to get: all of them, none, or a share. It is part of the deploy's input. */
export interface Mode {
  activate?: false;
  canary?: { percent: number; minRuns?: number };
}

const STAGE: Mode = { activate: false };

export const MODES: Mode[] = [{}, { canary: { percent: 10 } }, STAGE];

export function labelOf({ activate, canary }: Mode): string {
  if (canary) return `Deploy as a canary, to ${canary.percent}% of runs`;
  return activate === false ? 'Build without serving' : 'Deploy to all runs';
}

export const servesAll = ({ activate, canary }: Mode): boolean => !canary && activate !== false;

/** An edit goes no further than the code that it began from has gone, unless its author says so. */
export function modeFor(version: { status: string; canary: Required<Mode>['canary'] | null } | null): Mode {
  if (version?.status === 'CANARY' && version.canary)
    return { canary: { percent: version.canary.percent, minRuns: version.canary.minRuns } };
  return version?.status === 'READY' || version?.status === 'BUILDING' ? STAGE : {};
}
