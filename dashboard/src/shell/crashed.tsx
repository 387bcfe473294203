import { Button, Center } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import { useRouteError } from 'react-router';
import { Empty } from '../ui/states';

function Broken({ cause }: { cause: string }): ReactElement {
  return (
    <Center role="alert">
      <Empty icon={TriangleAlert} title="This page could not be shown">
        <p>{cause}</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Empty>
    </Center>
  );
}

export function Crashed(): ReactElement {
  const error = useRouteError();
  return <Broken cause={error instanceof Error ? error.message : ''} />;
}

export const NotLoaded = (): ReactElement => (
  <Broken cause="Its script did not load. The server may be out of reach, or was upgraded while this tab was open." />
);
