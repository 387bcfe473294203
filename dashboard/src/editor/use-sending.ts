import { useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import { v4 as uuid } from 'uuid';
import { ENTRYPOINT } from '../../../src/runtimes/files';
import { refOf, useAgent } from '../agents/current-agent';
import { cache } from '../api/hooks';
import { hasFault, Refusal, type Fault } from '../api/http';
import { useViewer } from '../shell/viewer';
import type { DraftStore } from './draft-store';
import { editsBetween } from './edits';
import { servesAll } from '../versions/modes';
import { expecting, sendDeploy, type Press } from './send-deploy';
import type { Draft } from './use-draft';
import { STANDING_KEY, type Standing } from './use-standing';

interface Sending {
  start: (press: Press) => void;
  isPending: boolean;
  pressed?: Press;
  /** Why nothing was saved. It is empty if something was, or may have been. */
  faults?: readonly Fault[];
  reset: () => void;
}

/** Sends the draft, after noting that in the draft. What is sent again while its outcome is unknown keeps its key. */
export function useSending(
  { stored, change }: DraftStore,
  draft: Draft,
  standing: Standing,
  isSaved: boolean,
): Sending {
  const agent = useAgent();
  const versioned = useViewer().flag.enabled;
  const { base, files, entrypoint } = draft;
  // State would be too late for the second half of a double click.
  const isOut = useRef(false);

  const send = async ({ mode = draft.mode, upgrade, rehearse, over }: Press): Promise<readonly Fault[]> => {
    const options = {
      mode,
      upgrade,
      rehearse,
      over: over ?? expecting(base, versioned),
      entrypoint,
      note: draft.note.trim(),
    };
    const edits = editsBetween(base.files, files).filter(([path]) => versioned || path === entrypoint);
    const unknown = isSaved ? undefined : stored?.sent;
    const isRepeat =
      unknown && JSON.stringify([unknown.edits, unknown.options]) === JSON.stringify([edits, options]);
    const key = isRepeat ? unknown.key : uuid();
    draft.update({ mode, sent: { key, edits, options } });

    // A save, unlike a deploy, gives single-file code the packages that it has been running with.
    const staysSingleFile =
      (standing.active?.legacy ?? standing.hasCode) &&
      files.every(({ path }) => path === ENTRYPOINT[agent.runtime] && path === entrypoint) &&
      servesAll(mode) &&
      !upgrade;
    const target = { ...refOf(agent), idempotencyKey: key };
    const faults = await sendDeploy(target, files, options, !versioned || staysSingleFile).catch(
      (error: Error) =>
        // That a repeat was turned away says nothing of the first request.
        error instanceof Refusal && !hasFault(error, 'INTERNAL_SERVER_ERROR') && !isRepeat
          ? error.faults
          : [],
    );
    if (faults.length > 0) change((now) => (now?.sent?.key === key ? { ...now, sent: undefined } : now));
    await cache.invalidateQueries({ queryKey: [STANDING_KEY] });
    return faults;
  };
  const { mutate, isPending, data, variables, reset } = useMutation({
    mutationFn: send,
    onSettled: () => void (isOut.current = false),
  });
  const start = (press: Press): void => {
    if (!isOut.current) mutate(press);
    isOut.current = true;
  };
  return { start, isPending, faults: data, pressed: variables, reset };
}
