import { reportFailure } from '../../ui/action';
import { openDialog } from '../../ui/dialog';
import type { RunTarget } from './run-form';
import type { FormField } from './schema-fields';

/** Without fields, the form takes JSON. It is fetched first, so that the dialog opens on its first field. */
export function openRunForm(target: RunTarget, fields: FormField[] | null): void {
  import('./run-form').then(
    ({ RunForm }) =>
      openDialog({
        title: `Run ${target.agent ?? target.workflow}${target.versionNumber ? ` v${target.versionNumber}` : ''}`,
        children: <RunForm target={target} fields={fields} />,
      }),
    reportFailure,
  );
}
