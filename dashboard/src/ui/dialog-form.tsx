import { Button, Group, Loader, Stack, type ButtonProps } from '@mantine/core';
import { useEffect, useRef, type AriaAttributes, type ReactElement, type ReactNode } from 'react';
import { useDialog } from './dialog';
import { Problem } from './states';
import { Dim } from './text';

/** For a button that is at work. With `loading` it would be disabled, and so drop the keyboard's focus. */
export const BUSY = {
  'aria-busy': true,
  'data-disabled': true,
  leftSection: <Loader size={14} color="gray" />,
} satisfies ButtonProps & AriaAttributes;

interface DialogFormProps {
  confirm: string;
  danger?: boolean;
  busy?: boolean;
  error?: Error | null;
  /** For a form that shows its own faults. */
  noValidate?: boolean;
  onSubmit: (form: FormData) => void;
  children: ReactNode;
}

export function DialogForm(props: DialogFormProps): ReactElement {
  const { confirm, danger, busy, error, noValidate, onSubmit, children } = props;
  const dialog = useDialog();
  const goesOn = busy && dialog.state.busy;
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => void (error && end.current?.scrollIntoView({ block: 'nearest' })), [error]);
  return (
    <form
      noValidate={noValidate}
      onInput={() => dialog.state.typed || dialog.set({ typed: true })}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) onSubmit(new FormData(event.currentTarget));
      }}
    >
      <Stack>
        {children}
        <Stack ref={end} style={{ scrollMargin: 16 }}>
          <Problem error={error} />
          <Group justify="flex-end" gap="xs" wrap="nowrap">
            {goesOn && <Dim>It goes on if you hide this.</Dim>}
            <Button variant="default" flex="none" onClick={dialog.dismiss}>
              {goesOn ? 'Hide' : 'Cancel'}
            </Button>
            <Button type="submit" flex="none" color={danger ? 'red.9' : undefined} {...(busy && BUSY)}>
              {confirm}
            </Button>
          </Group>
        </Stack>
      </Stack>
    </form>
  );
}
