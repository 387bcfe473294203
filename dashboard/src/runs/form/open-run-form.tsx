import { modals } from '@mantine/modals';
import { reportFailure } from '../../ui/action';
import type { RunTarget } from './run-form';
import type { FormField } from './schema-fields';

/** Without fields, the form takes JSON. It is fetched first, so that the dialog opens on its first field. */
export function openRunForm(target: RunTarget, fields: FormField[] | null): void {
  import('./run-form').then(
    ({ RunForm }) =>
      modals.open({
        title: `Run ${target.agent ?? target.workflow}`,
        closeOnClickOutside: false,
        children: <RunForm target={target} fields={fields} />,
      }),
    reportFailure,
  );
}
