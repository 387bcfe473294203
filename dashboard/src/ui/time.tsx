import { useSyncExternalStore, type ReactElement } from 'react';
import { exactTime, fromNow, NONE } from './format';

const TICK_MS = 5000;

function onTick(listener: () => void): () => void {
  const timer = setInterval(listener, TICK_MS);
  return () => clearInterval(timer);
}

const now = (): number => Math.ceil(Date.now() / TICK_MS) * TICK_MS;

export function Time({ at }: { at: string | null | undefined }): ReactElement {
  const time = useSyncExternalStore(onTick, now);
  if (!at) return <>{NONE}</>;
  return (
    <time dateTime={at} title={exactTime(at)}>
      {fromNow(at, time)}
    </time>
  );
}
