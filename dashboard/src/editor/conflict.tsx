import { Alert, Button, Group, ScrollArea, Stack, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { GitMerge } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, type ReactElement, type ReactNode } from 'react';
import { SMALL } from '../ui/action';
import { Problem } from '../ui/states';
import { FileChange } from '../versions/changes';
import { editsBetween } from './edits';
import { nameOf, useSource, type Source } from './source';
import { textOf } from './source-file';
import type { Draft } from './use-draft';
import type { Standing } from './use-standing';

interface ConflictProps {
  draft: Draft;
  standing: Standing;
  /** Absent when the draft cannot be deployed. */
  onOverwrite?: (theirs: Source) => void;
  onMerged: () => void;
}

/** The agent has moved on from the draft's base. */
export function Conflict({ draft, standing, onOverwrite, onMerged }: ConflictProps): ReactNode {
  const { base } = draft;
  const { data: theirs, error } = useSource(standing.tip);
  const isSame = (files: Source['files'], entrypoint: string): boolean =>
    theirs?.entrypoint === entrypoint && editsBetween(theirs.files, files).length === 0;
  // The other change is none, or is this very one. What is still building may yet fail, and take the draft with it.
  const isMoot =
    standing.tipVersion?.status !== 'BUILDING' &&
    (isSame(base.files, base.entrypoint) || isSame(draft.files, draft.entrypoint));
  const moveOn = useEffectEvent(() => isMoot && theirs && draft.rebase(theirs));
  useEffect(() => void moveOn(), [isMoot]);
  if (!theirs || isMoot) return <Problem error={error} />;

  const mergeIn = (): void => {
    const unmerged = draft.rebase(theirs);
    onMerged();
    if (unmerged.length === 0) return;
    const message = `These cannot be merged line by line: ${unmerged.join(', ')}. Where one side deleted the file, it is kept. Otherwise it is yours.`;
    notifications.show({ color: 'yellow', message, autoClose: false });
  };
  return (
    <Alert
      color="yellow"
      icon={<GitMerge size={18} />}
      title={headline(base, standing)}
      styles={{ body: { minWidth: 0 } }}
    >
      <Stack gap="xs">
        <Group gap="xs">
          <Text size="sm" flex="1 1 280px">
            Your draft lacks this change. Merging brings it in, and marks any lines that you have both
            changed. Deploying yours anyway undoes it.
          </Text>
          <Button {...SMALL} variant="filled" onClick={mergeIn}>
            Merge
          </Button>
          {onOverwrite && (
            <Button {...SMALL} onClick={() => onOverwrite(theirs)}>
              Deploy mine anyway
            </Button>
          )}
        </Group>
        <OtherChange base={base} theirs={theirs} />
      </Stack>
    </Alert>
  );
}

function headline(base: Source, { tip, tipVersion }: Standing): string {
  if (!tipVersion) return 'Another single file has been saved since you began.';
  if (tip.number > base.number) return `${tipVersion.createdBy} has saved v${tip.number} since you began.`;
  return `You began from ${nameOf(base)}, which has since failed or been undone. The agent is back on v${tip.number}.`;
}

function OtherChange({ base, theirs }: { base: Source; theirs: Source }): ReactElement {
  const changes = useMemo(() => {
    const old = new Map(base.files.map((file) => [file.path, file]));
    return editsBetween(base.files, theirs.files).map(([path, file]) => {
      const [before, after] = [old.get(path), file].map((each) => (each ? textOf(each) : ''));
      const change = !file ? 'REMOVED' : old.has(path) ? 'CHANGED' : 'ADDED';
      return { path, change, binary: before === null || after === null, before, after } as const;
    });
  }, [base, theirs]);
  return (
    <ScrollArea.Autosize mah={260} type="auto">
      <Stack gap="xs">
        {theirs.entrypoint !== base.entrypoint && (
          <Text size="sm">The entrypoint is now {theirs.entrypoint}.</Text>
        )}
        {changes.map((each) => (
          <FileChange key={each.path} {...each} />
        ))}
      </Stack>
    </ScrollArea.Autosize>
  );
}
