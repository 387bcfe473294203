import { Anchor, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { withoutPlace, type Fault } from '../api/http';
import { Mono } from '../ui/text';

export function FaultList({
  faults,
  onOpen,
}: {
  faults: readonly Fault[];
  onOpen?: (fault: Fault) => void;
}): ReactNode {
  if (faults.length === 0) return null;
  return (
    <Stack gap={4} px={14} pb={6} role="alert">
      {faults.map((fault, index) => {
        const place = <Mono>{[fault.file, fault.line].filter(Boolean).join(':')}</Mono>;
        return (
          <Text
            key={index}
            size="sm"
            c="var(--mantine-color-error)"
            style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}
          >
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
