import { Alert, Button, Group, Text } from '@mantine/core';
import { Info } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { useAgent } from '../agents/current-agent';
import { cache } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { reportFailure, SMALL } from '../ui/action';
import { Mono, TextLink } from '../ui/text';
import type { DraftStore } from './draft-store';
import { editsBetween } from './edits';
import { versionSource } from './source';
import type { Draft } from './use-draft';
import type { Standing } from './use-standing';

function Notice({ action, children }: { action?: ReactNode; children: ReactNode }): ReactElement {
  return (
    <Alert icon={<Info size={18} />} py="xs">
      <Group gap="xs">
        <Text size="sm" flex="1 1 280px">
          {children}
        </Text>
        {action}
      </Group>
    </Alert>
  );
}

export function SingleFileNotice(): ReactElement {
  const { flag, isAdmin, to } = useViewer();
  return (
    <Notice>
      <Mono>{flag.name}</Mono> is off, so a save replaces the running code at once, with no version, build or
      rollback.{' '}
      {isAdmin ? <TextLink to={to('flag')}>Turn versioning on</TextLink> : 'An admin can turn it on'}.
    </Notice>
  );
}

const UNRELEASED: Record<string, string> = {
  BUILDING: 'is still building',
  READY: 'is staged, and gets no runs',
  CANARY: 'is on trial as a canary',
  FAILED: 'failed to build',
};

/** Says so when the editor's files are not those that are serving. */
export function UnreleasedNotice({ draft, standing }: { draft: Draft; standing: Standing }): ReactNode {
  const agent = useAgent();
  const { can } = useViewer();
  const { tipVersion: version, active } = standing;
  if (version?.number !== draft.base.number || !(version.status in UNRELEASED)) return null;
  const startFrom = (number: number): Promise<void> =>
    cache
      .fetchQuery(versionSource(agent, number))
      .then(
        ({ files, entrypoint }) => draft.update({ edits: editsBetween(draft.files, files), entrypoint }),
        reportFailure,
      );
  const action = active && can('DEPLOY') && !draft.isEdited && (
    <Button {...SMALL} onClick={() => void startFrom(active.number)}>
      Start from v{active.number}
    </Button>
  );
  return (
    <Notice action={action}>
      This is v{version.number}, which {version.createdBy} saved. It {UNRELEASED[version.status]}.
      {active && ` v${active.number} is serving.`}
    </Notice>
  );
}

export function ForeignDraftNotice({ actor, take }: NonNullable<DraftStore['foreign']>): ReactElement {
  const action = (
    <Button {...SMALL} onClick={take}>
      Open that draft
    </Button>
  );
  return (
    <Notice action={action}>This browser holds a draft that was typed under another key, {actor}.</Notice>
  );
}
