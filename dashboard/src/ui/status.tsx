import { Badge, Loader, type MantineColor } from '@mantine/core';
import { Ban, Bird, Check, CircleDot, Clock, Minus, Pause, X, type LucideIcon } from 'lucide-react';
import type { ReactElement } from 'react';
import { sentence } from './format';

type Look = [color: MantineColor, icon: LucideIcon | 'spinner', label?: string];

const GOOD: Look = ['teal', Check];
const BAD: Look = ['red', X];
const BUSY: Look = ['blue', 'spinner'];
const WAITING: Look = ['gray', Clock];

const LOOKS: Record<string, Look> = {
  QUEUED: WAITING,
  PENDING: WAITING,
  RUNNING: BUSY,
  BUILDING: BUSY,
  SUSPENDED: ['yellow', Pause, 'Waiting'],
  SUCCEEDED: GOOD,
  STARTED: GOOD,
  SIGNALLED: GOOD,
  DELIVERED: GOOD,
  APPROVED: GOOD,
  EDITED: GOOD,
  ANSWERED: GOOD,
  PROMOTED: GOOD,
  SAME: GOOD,
  MENDED: GOOD,
  CRASHED: BAD,
  FAILED: BAD,
  DENIED: BAD,
  REJECTED: BAD,
  WITHDRAWN: BAD,
  CANCELLED: ['gray', Ban],
  ACTIVE: ['teal', CircleDot, 'Serving'],
  READY: ['blue', Check],
  CANARY: ['violet', Bird],
};

export const labelOf = (state: string): string => LOOKS[state]?.[2] ?? sentence(state);

/** The state of a run, a version, a call or a delivery. It has an icon, so colour is never the only sign. */
export function Status({ of }: { of: string }): ReactElement {
  const [color, Icon] = LOOKS[of] ?? ['gray', Minus];
  const icon = Icon === 'spinner' ? <Loader size={10} color={color} /> : <Icon size={12} strokeWidth={2.5} />;
  return (
    <Badge color={color} leftSection={icon}>
      {labelOf(of)}
    </Badge>
  );
}
