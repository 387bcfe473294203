import { Checkbox, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useState, type ReactElement, type ReactNode } from 'react';
import type { Mutation, Payloads } from '../api/client';
import { faultsOf, type Fault } from '../api/http';
import { openDialog } from './dialog';
import { DialogForm } from './dialog-form';
import { parseJson } from './json-field';
import { ShownOnce } from './shown-once';
import { useChange, type ChangeOptions } from './use-change';

export { Copy, ScopedButton, SMALL } from './buttons';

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

/** A box that appears once a refusal calls for it. */
export interface Override {
  name: string;
  label: string;
  after: (fault: Fault) => boolean;
}

const USUAL_OVERRIDES: Override[] = [
  { name: 'force', label: 'Force it', after: ({ field }) => field === 'force' },
  { name: 'unrehearsed', label: 'Serve it all the same', after: ({ code }) => code === 'REHEARSAL_FAILED' },
];

interface Action<Result extends Payloads, Input> extends Omit<ChangeOptions<Result[keyof Result]>, 'stays'> {
  title: string;
  size?: 'lg';
  about?: ReactNode;
  fields?: ReactNode;
  overrides?: Override[];
  confirm: string;
  danger?: boolean;
  mutation: Mutation<Result, Input>;
  input: (answers: Answers) => NoInfer<Input>;
  /** Values that the server tells only once. The dialog stays open to show them. */
  reveal?: (payload: Result[keyof Result]) => Record<string, string | null>;
}

/** Asks in a dialog, and then makes the change. A refusal keeps the dialog open. */
export function openAction<Result extends Payloads, Input>(action: Action<Result, Input>): void {
  openDialog({ title: action.title, size: action.size, children: <ActionForm {...action} /> });
}

function ActionForm<Result extends Payloads, Input>(action: Action<Result, Input>): ReactElement {
  const revealedBy = (payload?: Result[keyof Result]): [string, string][] =>
    Object.entries((payload && action.reveal?.(payload)) ?? {}).filter(
      (entry): entry is [string, string] => entry[1] !== null,
    );
  const change = useChange(action.mutation, {
    ...action,
    stays: (payload) => revealedBy(payload).length > 0,
  });
  // An override stays on offer once it was needed, so that a later refusal does not untick it.
  const [offered, setOffered] = useState<Override[]>([]);
  const news = (action.overrides ?? USUAL_OVERRIDES).filter(
    (override) => !offered.includes(override) && faultsOf(change.error).some(override.after),
  );
  if (news.length > 0) setOffered([...offered, ...news]);

  if (revealedBy(change.data).length > 0) return <ShownOnce values={revealedBy(change.data)} />;
  return (
    <DialogForm
      confirm={action.confirm}
      danger={action.danger}
      busy={change.busy}
      error={change.error}
      onSubmit={(form) => change.send(() => action.input(new Answers(form)))}
    >
      {action.about && <Text size="sm">{action.about}</Text>}
      {action.fields}
      {offered.map(({ name, label }) => (
        <Checkbox key={name} name={name} label={label} color="red" />
      ))}
    </DialogForm>
  );
}

/** Asks before something that was typed is thrown away. */
export function confirmLoss(title: string, confirm: string, proceed: () => void): void {
  const submit = (): void => {
    proceed();
    close();
  };
  const close = openDialog({
    title,
    children: (
      <DialogForm confirm={confirm} danger onSubmit={submit}>
        <Text size="sm">What is not deployed cannot be brought back.</Text>
      </DialogForm>
    ),
  });
}

export function reportFailure({ message }: Error): void {
  notifications.show({ color: 'red', message });
}
