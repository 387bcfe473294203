import { modals } from '@mantine/modals';
import { lazy, Suspense } from 'react';
import type { ParamsSchema } from '../../../src/versions/params/field';
import { Loading } from '../ui/states';

const RunForm = lazy(() => import('./run-form'));

export type RunTarget = { agent: string; workflow?: undefined } | { workflow: string; agent?: undefined };

/** Without a schema, the form takes JSON. */
export function openRunForm(target: RunTarget, schema: ParamsSchema): void {
  modals.open({
    title: `Run ${target.agent ?? target.workflow}`,
    closeOnClickOutside: false,
    children: (
      <Suspense fallback={<Loading />}>
        <RunForm target={target} schema={schema} />
      </Suspense>
    ),
  });
}
