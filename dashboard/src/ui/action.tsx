import {
  Button,
  Checkbox,
  Code,
  CopyButton,
  Group,
  Stack,
  Text,
  Tooltip,
  type ButtonProps,
} from '@mantine/core';
import { modals } from '@mantine/modals';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import type { ReactElement, ReactNode } from 'react';
import { mutate, type Mutation, type Payloads } from '../api/client';
import type { Scope } from '../api/graphql';
import { faultsOf } from '../api/http';
import { useViewer } from '../shell/viewer';
import { DialogForm } from './dialog-form';
import { parseJson } from './json-field';
import { Problem } from './states';

/** What was filled in, by each control's name. */
export class Answers {
  constructor(private readonly form: FormData) {}

  exact(name: string): string {
    return (this.form.get(name) as string | null) ?? '';
  }

  text(name: string): string {
    return this.exact(name).trim();
  }

  optional(name: string): string | undefined {
    return this.text(name) || undefined;
  }

  lines(name: string): string[] {
    return this.text(name)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  }

  json(name: string): unknown {
    return parseJson(name, this.text(name));
  }

  all<Value extends string>(name: string): Value[] {
    return this.form.getAll(name) as Value[];
  }

  checked(name: string): boolean {
    return this.form.has(name);
  }
}

interface Action<Result extends Payloads, Input> {
  title: string;
  size?: 'lg';
  about?: ReactNode;
  fields?: ReactNode;
  confirm: string;
  danger?: boolean;
  mutation: Mutation<Result, Input>;
  input: (answers: Answers) => NoInfer<Input>;
  /** A notice of success. */
  done?: string;
  after?: (payload: Result[keyof Result]) => unknown;
  /** Values that the server tells only once. The dialog stays open to show them. */
  reveal?: (payload: Result[keyof Result]) => Record<string, string | null>;
}

/** Asks in a dialog, and then makes the change. A refusal keeps the dialog open. */
export function openAction<Result extends Payloads, Input>(action: Action<Result, Input>): void {
  modals.open({
    title: action.title,
    size: action.size,
    closeOnClickOutside: !action.fields,
    children: <ActionForm {...action} />,
  });
}

function ActionForm<Result extends Payloads, Input>(action: Action<Result, Input>): ReactElement {
  const revealedBy = (payload?: Result[keyof Result]): [string, string][] =>
    Object.entries((payload && action.reveal?.(payload)) ?? {}).filter(
      (entry): entry is [string, string] => entry[1] !== null,
    );
  const sending = useMutation({
    mutationFn: (form: FormData) => mutate(action.mutation, action.input(new Answers(form))),
    onSuccess: (payload) => {
      if (revealedBy(payload).length === 0) modals.closeAll();
      if (action.done) notifications.show({ color: 'teal', message: action.done });
      action.after?.(payload);
    },
  });
  if (revealedBy(sending.data).length > 0) return <ShownOnce values={revealedBy(sending.data)} />;
  return (
    <DialogForm
      confirm={action.confirm}
      danger={action.danger}
      busy={sending.isPending}
      onSubmit={sending.mutate}
    >
      {action.about && <Text size="sm">{action.about}</Text>}
      {action.fields}
      <Problem error={sending.error} />
      {faultsOf(sending.error).some(({ field }) => field === 'force') && (
        <Checkbox name="force" label="Force it" color="red" />
      )}
      {faultsOf(sending.error).some(({ code }) => code === 'REHEARSAL_FAILED') && (
        <Checkbox name="unrehearsed" label="Serve it all the same" color="red" />
      )}
    </DialogForm>
  );
}

/** Asks before something that was typed is thrown away. */
export function confirmLoss(title: string, confirm: string, proceed: () => void): void {
  const submit = (): void => {
    proceed();
    modals.closeAll();
  };
  modals.open({
    title,
    children: (
      <DialogForm confirm={confirm} danger onSubmit={submit}>
        <Text size="sm">What is not deployed cannot be brought back.</Text>
      </DialogForm>
    ),
  });
}

function ShownOnce({ values }: { values: [string, string][] }): ReactElement {
  return (
    <Stack>
      <Text size="sm">Copy this now. Pawl will not show it again.</Text>
      {values.map(([label, value]) => (
        <Stack key={label} gap={4}>
          <Group justify="space-between">
            <Text size="sm" fw={500}>
              {label}
            </Text>
            <Copy value={value} />
          </Group>
          <Code p="xs">{value}</Code>
        </Stack>
      ))}
      <Button autoFocus onClick={() => modals.closeAll()}>
        Done
      </Button>
    </Stack>
  );
}

export function Copy({ value }: { value: string }): ReactElement {
  return (
    <CopyButton value={value}>
      {({ copied, copy }) => (
        <Button {...SMALL} onClick={copy}>
          {copied ? 'Copied' : 'Copy'}
        </Button>
      )}
    </CopyButton>
  );
}

/** For a button in a row, or in a pane's title. */
export const SMALL = { size: 'compact-sm', variant: 'default', fz: 'xs' } as const satisfies ButtonProps;

/** Without the scope it is disabled, and says why. */
export function ScopedButton({
  needs,
  ...props
}: ButtonProps & { needs: Scope; onClick: () => void }): ReactElement {
  if (useViewer().can(needs)) return <Button {...props} />;
  return (
    <Tooltip label={`This needs a key with the ${needs} scope.`}>
      <Button {...props} data-disabled aria-disabled onClick={undefined} />
    </Tooltip>
  );
}

export function reportFailure({ message }: Error): void {
  notifications.show({ color: 'red', message });
}
