import { Input, SegmentedControl } from '@mantine/core';
import type { ReactElement } from 'react';
import type { Runtime } from '../api/graphql';

export const RUNTIME_NAMES: Record<Runtime, string> = { PYTHON: 'Python', NODE: 'TypeScript' };

export const RUNTIME_OPTIONS = Object.entries(RUNTIME_NAMES).map(([value, label]) => ({
  value: value as Runtime,
  label,
}));

export function RuntimeField({ initial = 'PYTHON' }: { initial?: Runtime }): ReactElement {
  return (
    <Input.Wrapper label="Language" labelElement="div">
      <SegmentedControl
        name="runtime"
        aria-label="Language"
        data={RUNTIME_OPTIONS}
        defaultValue={initial}
        fullWidth
      />
    </Input.Wrapper>
  );
}
