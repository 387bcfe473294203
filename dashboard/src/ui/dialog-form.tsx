import { Button, Group, Loader, Stack, type ButtonProps } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useRef, type AriaAttributes, type ReactElement, type ReactNode } from 'react';
import { useBeforeUnload } from 'react-router';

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
  /** For a form that shows its own faults. */
  noValidate?: boolean;
  onSubmit: (form: FormData) => void;
  children: ReactNode;
}

/** Once something is typed into it, the browser asks before it leaves the page. */
export function DialogForm(props: DialogFormProps): ReactElement {
  const { confirm, danger, busy, noValidate, onSubmit, children } = props;
  const typed = useRef(false);
  useBeforeUnload((event) => typed.current && event.preventDefault());
  return (
    <form
      noValidate={noValidate}
      onInput={() => (typed.current = true)}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) onSubmit(new FormData(event.currentTarget));
      }}
    >
      <Stack>
        {children}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={() => modals.closeAll()}>
            Cancel
          </Button>
          <Button type="submit" color={danger ? 'red.9' : undefined} {...(busy && BUSY)}>
            {confirm}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
