import type { ButtonProps } from '@mantine/core';
import { Play } from 'lucide-react';
import type { ReactElement } from 'react';
import { useParams } from 'react-router';
import type { ParamsSchema } from '../../../../src/versions/params/field';
import { graphql } from '../../api/graphql';
import { useData } from '../../api/hooks';
import { useViewer } from '../../shell/viewer';
import { ScopedButton } from '../../ui/buttons';
import { openRunForm } from './open-run-form';

const VERSION = graphql(`
  query VersionToRun($environment: String, $name: String!, $number: Int!) {
    agent(environment: $environment, name: $name) {
      version(number: $number) {
        status
        paramsSchema
      }
    }
  }
`);

interface RunButtonProps extends Pick<ButtonProps, 'variant'> {
  agent: { name: string; hasCode: boolean; paramsSchema: unknown };
}

/** It runs what the page shows: on a version's page that version, and elsewhere whichever one serves. */
export function RunButton({ agent, variant }: RunButtonProps): ReactElement {
  const number = Number(useParams().number);
  const look = { variant, leftSection: <Play size={15} /> };
  if (number) return <RunVersionButton {...look} name={agent.name} number={number} />;
  return (
    <ScopedButton
      {...look}
      needs="RUN"
      disabled={!agent.hasCode}
      onClick={() => openRunForm({ agent: agent.name }, agent.paramsSchema as ParamsSchema)}
    >
      Run
    </ScopedButton>
  );
}

function RunVersionButton({
  name,
  number,
  ...look
}: ButtonProps & { name: string; number: number }): ReactElement {
  const version = useData(VERSION, { environment: useViewer().environment, name, number }).data?.agent
    ?.version;
  return (
    <ScopedButton
      {...look}
      needs={['RUN', 'DEPLOY']}
      disabled={!version || version.status === 'BUILDING' || version.status === 'FAILED'}
      onClick={() =>
        openRunForm({ agent: name, versionNumber: number }, version?.paramsSchema as ParamsSchema)
      }
    >
      Run v{number}
    </ScopedButton>
  );
}
