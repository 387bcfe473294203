import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Pane } from '../ui/layout';
import { Mono } from '../ui/text';

/** The modules that a warm sandbox could not load ahead. */
export function LeftToRuns({
  modules,
}: {
  modules: readonly { module: string; reason: string }[];
}): ReactNode {
  if (modules.length === 0) return null;
  return (
    <Pane title="Modules that each run loads by itself">
      {modules.map(({ module, reason }) => (
        <Text key={module} size="sm" className="prose">
          <Mono>{module}</Mono>: {reason}
        </Text>
      ))}
    </Pane>
  );
}
