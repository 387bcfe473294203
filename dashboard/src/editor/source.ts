import { queryOptions, useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { ENTRYPOINT } from '../../../src/runtimes/files';
import { TEMPLATES } from '../../../src/runtimes/templates';
import { useAgent, type Agent } from '../agents/current-agent';
import { request } from '../api/client';
import { graphql } from '../api/graphql';
import type { Reading } from '../api/hooks';
import type { SourceFile } from './source-file';

/** Names some code: a version, or with 0 the single file, whose text is then part of the name. */
export interface Origin {
  number: number;
  /** Absent for a version, and for the template of an agent that has no code. */
  code?: string;
}

/** Files as the server has them. */
export interface Source extends Origin {
  entrypoint: string;
  files: SourceFile[];
}

export const isSameOrigin = (a: Origin, b: Origin): boolean => a.number === b.number && a.code === b.code;

export const nameOf = ({ number, code }: Origin): string =>
  number > 0 ? `v${number}` : code === undefined ? 'the template' : 'the single file';

const SOURCE = graphql(`
  query Source($environment: String, $name: String!, $number: Int!) {
    agent(environment: $environment, name: $name) {
      version(number: $number) {
        number
        entrypoint
        files {
          path
          content
          base64
          executable
        }
      }
    }
  }
`);

/** A version never changes, so it is read once. */
export const versionSource = ({ id, environment, name }: Agent, number: number) =>
  queryOptions({
    queryKey: ['source', id, environment, name, number],
    queryFn: async ({ signal }): Promise<Source> => {
      const { agent } = await request(SOURCE, { environment, name, number }, signal);
      if (!agent?.version) throw new Error(`${name} has no v${number}.`);
      return agent.version;
    },
    staleTime: 'static',
  });

export function useSource({ number, code }: Origin): Reading<Source> {
  const agent = useAgent();
  const { runtime } = agent;
  const { data, error, refetch } = useQuery({
    ...versionSource(agent, number),
    enabled: number > 0,
  });
  const unversioned = useMemo(() => {
    const texts = code === undefined ? TEMPLATES[runtime] : { [ENTRYPOINT[runtime]]: code };
    const files = Object.entries(texts).map(([path, content]) => ({ path, content, base64: false }));
    return { number: 0, code, entrypoint: ENTRYPOINT[runtime], files };
  }, [runtime, code]);
  return { data: number > 0 ? data : unversioned, error, refetch };
}
