import { request } from '../api/client';
import { graphql } from '../api/graphql';
import type { Fault } from '../api/http';
import type { AgentRef } from '../agents/current-agent';
import { FAULT } from '../versions/use-build';
import type { Mode } from '../versions/modes';
import type { Source } from './source';
import { textOf, type SourceFile } from './source-file';

const OUTCOME = graphql(
  `
    fragment Outcome on DeployPayload {
      version {
        number
      }
      userErrors {
        ...Fault
      }
    }
  `,
  [FAULT],
);
const DEPLOY = graphql(
  `
    mutation Deploy($input: AgentDeployInput!) {
      outcome: agentDeploy(input: $input) {
        ...Outcome
      }
    }
  `,
  [OUTCOME],
);
const SAVE = graphql(
  `
    mutation Save($input: AgentSaveInput!) {
      outcome: agentSave(input: $input) {
        ...Outcome
      }
    }
  `,
  [OUTCOME],
);

/** The code that a deploy may replace. */
interface Expected {
  expectedVersion?: number;
  expectedCode?: string;
}

/** What a deploy asks for, besides its files. */
export interface DeployOptions {
  mode: Mode;
  upgrade?: true;
  rehearse?: false;
  over: Expected;
  entrypoint: string;
  note: string;
}

/** What one press asks for. Without `mode` it is the draft's, and without `over` it replaces the draft's base. */
export type Press = Partial<Pick<DeployOptions, 'mode' | 'upgrade' | 'rehearse' | 'over'>>;

export const entrypointText = (files: SourceFile[], entrypoint: string): string => {
  const file = files.find(({ path }) => path === entrypoint);
  return (file && textOf(file)) ?? '';
};

export function expecting({ number, code = '', files, entrypoint }: Source, versioned: boolean): Expected {
  if (!versioned) return { expectedCode: number === 0 ? code : entrypointText(files, entrypoint) };
  return { expectedVersion: number, expectedCode: number === 0 ? code : undefined };
}

/** Gives the reasons for which nothing was saved, or none. `asSave` sends the entrypoint alone. */
export async function sendDeploy(
  target: AgentRef & { idempotencyKey: string },
  files: SourceFile[],
  { mode, upgrade, rehearse, over, entrypoint, note }: DeployOptions,
  asSave: boolean,
): Promise<readonly Fault[]> {
  const input = { ...target, ...over, rehearse, note: note || undefined };
  const { outcome } = await (asSave
    ? request(SAVE, { input: { ...input, code: entrypointText(files, entrypoint) } })
    : request(DEPLOY, { input: { ...input, ...mode, upgrade, files, entrypoint, wait: false } }));
  return outcome.version ? [] : outcome.userErrors;
}
