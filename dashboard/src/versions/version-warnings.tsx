import { Alert, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { withoutPlace, type Fault } from '../api/http';
import { plural } from '../ui/format';
import { Mono } from '../ui/text';

/** What a build let pass, but may fail a run. */
export function VersionWarnings({ warnings }: { warnings: readonly Fault[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Alert
      color="yellow"
      icon={<TriangleAlert size={18} />}
      title={`Its build gave ${plural(warnings.length, 'warning')}`}
    >
      {warnings.map((warning, index) => (
        <Text key={index} size="sm" className="prose">
          {warning.file && <Mono>{[warning.file, warning.line].filter(Boolean).join(':')}: </Mono>}
          {withoutPlace(warning)}
        </Text>
      ))}
    </Alert>
  );
}
