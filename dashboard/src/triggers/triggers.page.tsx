import type { ReactElement } from 'react';
import { Page } from '../ui/layout';
import { Notifiers } from './notifiers';
import { Schedules } from './schedules';
import { Webhooks } from './webhooks';

export default function TriggersPage(): ReactElement {
  return (
    <Page
      title="Triggers"
      about="What starts runs without anyone asking, and who is told when something needs attention."
    >
      <Schedules />
      <Webhooks />
      <Notifiers />
    </Page>
  );
}
