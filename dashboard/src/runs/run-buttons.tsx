import { Pin, PinOff, RotateCw } from 'lucide-react';
import { useEffect, type MouseEvent, type ReactElement } from 'react';
import { useNavigate } from 'react-router';
import { graphql, type RunStatus } from '../api/graphql';
import { useViewer } from '../shell/viewer';
import { reportFailure } from '../ui/action';
import { ScopedButton } from '../ui/buttons';
import { BUSY } from '../ui/dialog-form';
import { useChange, type Change } from '../ui/use-change';
import { openRunAgain, REPEAT } from './run.dialogs';
import type { Outline } from './timeline/outline';

const PIN = graphql(`
  mutation RunPin($input: RunPinInput!) {
    runPin(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

/** The props of a button that makes a change with no dialog. */
function useAtOnce<Input>(
  { send, busy, error }: Change<unknown, Input>,
  input: NoInfer<Input>,
): { onClick: (event: MouseEvent) => void } {
  useEffect(() => void (error && reportFailure(error)), [error]);
  // The second half of a double click can come after the answer, and so land on the next run's button.
  return { ...(busy && BUSY), onClick: ({ detail }) => detail < 2 && send(() => input) };
}

export function PinButton({ id, pinned }: { id: string; pinned: boolean }): ReactElement {
  const Icon = pinned ? PinOff : Pin;
  return (
    <ScopedButton
      needs={['READ', 'DEPLOY']}
      variant="default"
      leftSection={<Icon size={15} />}
      {...useAtOnce(useChange(PIN), { id, pinned: !pinned })}
    >
      {pinned ? 'Unpin' : 'Pin as a case'}
    </ScopedButton>
  );
}

/** It asks first only where that could do harm: where a side effect would happen again, or a run be cancelled. */
export function RunAgainButton({
  run,
  outline,
}: {
  run: { id: string; status: RunStatus };
  outline?: Outline | null;
}): ReactElement {
  const { to } = useViewer();
  const navigate = useNavigate();
  const show = (id: string): unknown => navigate(to('runs', id));
  const atOnce = useAtOnce(useChange(REPEAT, { after: (next) => next.run && show(next.run.id) }), {
    id: run.id,
  });
  return (
    <ScopedButton
      needs="RUN"
      variant="default"
      leftSection={<RotateCw size={15} />}
      {...(outline && isHarmless(outline) ? atOnce : { onClick: () => openRunAgain(run, show) })}
    >
      Run again
    </ScopedButton>
  );
}

const isHarmless = ({ finishedAt, isWhole, children, entries }: Outline): boolean =>
  finishedAt !== null &&
  isWhole &&
  children.length === 0 &&
  !entries.some(({ detail }) => detail.binding && detail.uses?.startsWith('tool.'));
