import { Badge, Button, Group, TextInput } from '@mantine/core';
import { Rocket } from 'lucide-react';
import type { ReactElement } from 'react';
import { useAgent } from '../agents/current-agent';
import { useViewer } from '../shell/viewer';
import { confirmLoss, ScopedButton } from '../ui/action';
import { BUSY } from '../ui/dialog-form';
import { plural } from '../ui/format';
import { Dim, Mono } from '../ui/text';
import { DeployMenu } from './deploy-menu';
import type { DraftStore } from './draft-store';
import { labelOf, servesAll } from '../versions/modes';
import type { Press } from './send-deploy';
import { textOf, type SourceFile } from './source-file';
import type { Draft } from './use-draft';

interface EditorBarProps {
  file: SourceFile;
  store: DraftStore;
  draft: Draft;
  readOnly: boolean;
  busy: boolean;
  onDeploy: (press?: Press) => void;
}

export function EditorBar({ file, store, draft, readOnly, busy, onDeploy }: EditorBarProps): ReactElement {
  const { archivedAt } = useAgent();
  const versioned = useViewer().flag.enabled;
  const { changed, mode } = draft;
  const discard = (): void => confirmLoss('Discard your changes?', 'Discard', () => store.change(() => null));
  return (
    <Group className="pane-title" gap="xs">
      <Group gap="xs" flex="1 1 auto">
        <Mono>{file.path}</Mono>
        {file.base64 && textOf(file) !== null && <Dim>UTF-16. An edit saves it as UTF-8.</Dim>}
        {draft.isEdited && (
          <Dim>{changed.size > 0 ? plural(changed.size, 'file') : 'Entrypoint'} changed</Dim>
        )}
        {!store.isSafe && <Badge color="orange">Too large to survive a reload</Badge>}
        {draft.isEdited && (
          <Button variant="subtle" color="gray" size="compact-xs" onClick={discard}>
            Discard
          </Button>
        )}
      </Group>
      {versioned && !readOnly && (
        <TextInput
          size="xs"
          flex="1 1 120px"
          maw={260}
          aria-label="Note"
          placeholder="What changed?"
          value={draft.note}
          onChange={({ target }) => draft.update({ note: target.value })}
        />
      )}
      <Button.Group>
        <ScopedButton
          needs="DEPLOY"
          size="xs"
          leftSection={<Rocket size={14} />}
          {...(busy && BUSY)}
          disabled={archivedAt !== null}
          onClick={() => onDeploy()}
        >
          {!versioned ? 'Save' : servesAll(mode) ? 'Deploy' : labelOf(mode)}
        </ScopedButton>
        {versioned && !readOnly && <DeployMenu disabled={busy} onDeploy={onDeploy} />}
      </Button.Group>
    </Group>
  );
}
