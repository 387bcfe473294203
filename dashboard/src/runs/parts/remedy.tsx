import { Code, Stack } from '@mantine/core';
import type { ReactElement } from 'react';
import { Copy } from '../../ui/action';
import { Pane } from '../../ui/layout';
import { Dim } from '../../ui/text';

/** The YAML that would allow a denied call. */
export function Remedy({ yaml }: { yaml: string }): ReactElement {
  return (
    <Pane title="What would allow it" actions={<Copy value={yaml} />}>
      <Stack gap="xs" p="var(--cell-padding)">
        <Dim>Add these lines to the resources that they name, apply the project, and start a new run.</Dim>
        <Code block className="prose">
          {yaml}
        </Code>
      </Stack>
    </Pane>
  );
}
