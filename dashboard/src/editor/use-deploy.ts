import { useMutation } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useMemo } from 'react';
import { refOf, type Agent } from '../agents/current-agent';
import { request } from '../api/client';
import { graphql } from '../api/graphql';
import { faultsOf, type Fault } from '../api/http';
import { useViewer } from '../shell/viewer';
import { FAULT, useBuild, type Build } from '../versions/use-build';
import { textOf, type SourceFile } from './source-file';
import type { Draft } from './use-draft';

const OUTCOME = graphql(
  `
    fragment Outcome on DeployPayload {
      version {
        id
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

export interface DeployOptions {
  activate?: boolean;
  upgrade?: boolean;
  rehearse?: boolean;
  canary?: { percent: number };
  /** Goes ahead even if somebody else has deployed since the files were loaded. */
  overwrite?: boolean;
}

export interface Deploy {
  start: (options: DeployOptions) => void;
  busy: boolean;
  build: Build | null;
  /** True after a save that made no version. */
  savedSingleFile: boolean;
  faults: readonly Fault[];
}

const runsSingleFile = ({ hasCode, activeVersion }: Agent): boolean => activeVersion?.legacy ?? hasCode;

/** Sends the draft and follows its build. The draft is kept until that has passed. */
export function useDeploy(agent: Agent, draft: Draft): Deploy {
  const { flag } = useViewer();
  const sending = useMutation({
    mutationFn: async ({ overwrite, ...options }: DeployOptions) => {
      const { files, basedOn } = draft;
      const input = {
        ...refOf(agent),
        note: draft.note.trim() || undefined,
        expectedVersion: flag.enabled && !overwrite ? basedOn : undefined,
      };
      const entrypoint = files.find(({ path }) => path === draft.entrypoint) as SourceFile;
      // A save, unlike a deploy, gives single-file code the packages that it has been running with.
      const staysSingleFile =
        runsSingleFile(agent) &&
        files.length === 1 &&
        Object.keys(options).every((name) => name === 'rehearse');
      const { outcome } = await (!flag.enabled || staysSingleFile
        ? request(SAVE, { input: { ...input, rehearse: options.rehearse, code: textOf(entrypoint) ?? '' } })
        : request(DEPLOY, {
            input: { ...input, ...options, files, entrypoint: draft.entrypoint, wait: false },
          }));
      return { ...outcome, files: flag.enabled ? files : [entrypoint] };
    },
  });
  const { data: sent, error } = sending;
  const { data: build, error: lost } = useBuild(sent?.version?.id);
  const status = build?.version.status;
  const savedSingleFile = sent !== undefined && !sent.version && sent.userErrors.length === 0;
  const failure = build?.version.errors.length ? build.version.errors : undefined;
  const succeeded = savedSingleFile || (status !== undefined && status !== 'BUILDING' && !failure);

  const settle = useEffectEvent(() => {
    if (sent && succeeded)
      draft.deployed({ number: sent.version?.number ?? 0, entrypoint: draft.entrypoint, files: sent.files });
    // Should the editor close first, the author's own version is no conflict.
    else if (sent?.version) draft.update({ basedOn: sent.version.number });
  });
  useEffect(() => settle(), [sent, succeeded]);

  const faults = useMemo(
    () => failure ?? (error || lost ? faultsOf(error ?? lost) : (sent?.userErrors ?? [])),
    [failure, error, lost, sent],
  );
  const isBuilding = Boolean(sent?.version) && !lost && (status ?? 'BUILDING') === 'BUILDING';
  return { start: sending.mutate, busy: sending.isPending || isBuilding, build, savedSingleFile, faults };
}
