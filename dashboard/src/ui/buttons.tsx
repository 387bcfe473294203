import { Button, CopyButton, Tooltip, type ButtonProps } from '@mantine/core';
import type { MouseEvent, ReactElement } from 'react';
import type { Scope } from '../api/graphql';
import { useViewer } from '../shell/viewer';

/** For a button in a row, or in a pane's title. */
export const SMALL = { size: 'compact-sm', variant: 'default', fz: 'xs' } as const satisfies ButtonProps;

export function Copy({ value, autoFocus }: { value: string; autoFocus?: boolean }): ReactElement {
  return (
    <CopyButton value={value}>
      {({ copied, copy }) => (
        <Button {...SMALL} autoFocus={autoFocus} onClick={copy}>
          {copied ? 'Copied' : 'Copy'}
        </Button>
      )}
    </CopyButton>
  );
}

type ScopedProps = ButtonProps & { needs: Scope | Scope[] | 'ADMIN'; onClick?: (event: MouseEvent) => void };

/** For a key that lacks any of what it needs, it is disabled, and says why. */
export function ScopedButton({ needs, ...props }: ScopedProps): ReactElement {
  const { can, isAdmin } = useViewer();
  const scopes = needs === 'ADMIN' ? [] : [needs].flat();
  if (needs === 'ADMIN' ? isAdmin : scopes.every(can)) return <Button {...props} />;
  const wanted = `a key with the ${scopes.join(' and ')} ${scopes.length > 1 ? 'scopes' : 'scope'}`;
  return (
    <Tooltip label={`This needs ${needs === 'ADMIN' ? 'the admin key' : wanted}.`}>
      <Button {...props} data-disabled aria-disabled onClick={undefined} />
    </Tooltip>
  );
}
