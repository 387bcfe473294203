import { Anchor, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { withoutPlace, type Fault } from '../api/http';
import { Mono } from '../ui/text';

export function FaultList({
  faults,
  onOpen,
  areWarnings,
}: {
  faults: readonly Fault[];
  onOpen?: (fault: Fault) => void;
  areWarnings?: boolean;
}): ReactNode {
  if (faults.length === 0) return null;
  return (
    <Stack gap={4} px={14} pb={6} role={areWarnings ? undefined : 'alert'}>
      {faults.map((fault, index) => {
        const place = <Mono>{[fault.file, fault.line].filter(Boolean).join(':')}</Mono>;
        return (
          <Text
            key={index}
            size="sm"
            c={areWarnings ? undefined : 'var(--mantine-color-error)'}
            style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}
          >
            {areWarnings && <b>Warning: </b>}
            {fault.file &&
              (onOpen ? (
                <Anchor component="button" mr="xs" onClick={() => onOpen(fault)}>
                  {place}
                </Anchor>
              ) : (
                <>{place}: </>
              ))}
            {withoutPlace(fault)}
          </Text>
        );
      })}
    </Stack>
  );
}
