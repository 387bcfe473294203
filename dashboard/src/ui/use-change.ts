import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { mutate, mutateUnless, type Mutation, type Payloads } from '../api/client';
import { Intent } from '../api/intent';
import { useDialogIfAny } from './dialog';

export interface ChangeOptions<Payload> {
  /** A notice of success. */
  done?: string | ((payload: Payload) => string);
  /** Notices that stay until they are closed. */
  warn?: (payload: Payload) => readonly string[];
  /** It does not run once the user has hidden the dialog, and gone on to something else. */
  after?: (payload: Payload) => unknown;
  /** Closing the dialog calls it off. It has to be a change that `mutateUnless` can send. */
  cancellable?: boolean;
  /** Whether the dialog has more to show. */
  stays?: (payload: Payload) => boolean;
}

export interface Change<Payload, Input> {
  /** What `input` throws is shown like a refusal. */
  send: (input: () => Input) => void;
  busy: boolean;
  error: Error | null;
  data: Payload | undefined;
}

/** Makes a change once, however often it is sent. In a dialog, success closes it and a refusal brings it back. */
export function useChange<Result extends Payloads, Input>(
  mutation: Mutation<Result, Input>,
  { done, warn, after, stays, cancellable }: ChangeOptions<Result[keyof Result]> = {},
): Change<Result[keyof Result], Input> {
  const dialog = useDialogIfAny();
  const [intent] = useState(() => new Intent());
  // State would be too late for the second half of a double click.
  const isOut = useRef(false);
  const request = useRef<AbortController>(null);
  useEffect(() => () => request.current?.abort(), []);
  const sending = useMutation({
    mutationFn: (input: () => Input) => {
      if (!cancellable) return mutate(mutation, input(), intent);
      request.current = new AbortController();
      return mutateUnless(request.current.signal, mutation, input());
    },
    onSuccess: (payload) => {
      const isHidden = dialog?.state.hidden;
      if (stays?.(payload)) dialog?.set({ busy: false, hidden: false });
      else dialog?.close();
      if (done)
        notifications.show({ color: 'teal', message: typeof done === 'string' ? done : done(payload) });
      for (const message of warn?.(payload) ?? [])
        notifications.show({ color: 'yellow', message, autoClose: false });
      if (!isHidden) after?.(payload);
    },
    onError: () => dialog?.set({ busy: false, hidden: false }),
    onSettled: () => void (isOut.current = false),
  });
  const send = (input: () => Input): void => {
    if (isOut.current) return;
    isOut.current = true;
    dialog?.set({ busy: !cancellable });
    sending.mutate(input);
  };
  return { send, busy: sending.isPending, error: sending.error, data: sending.data };
}
