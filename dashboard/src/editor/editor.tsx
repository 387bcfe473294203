import { Alert, Box, Button, Group, Paper, Stack, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import { File, Info, Rocket } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { ENTRYPOINT } from '../../../src/runtimes/files';
import { useAgent } from '../agents/current-agent';
import type { Fault } from '../api/http';
import { FileEditor } from '../code/file-editor';
import { useViewer } from '../shell/viewer';
import { ScopedButton } from '../ui/action';
import { plural } from '../ui/format';
import { Dim, Mono } from '../ui/layout';
import { TextLink } from '../ui/rows';
import { Empty } from '../ui/states';
import { DeployMenu } from './deploy-menu';
import { DeployPanel } from './deploy-panel';
import { changedPaths, findDraft, storeDraft, useDraft, type Draft } from './drafts';
import './editor.css';
import { FileList } from './file-list';
import { textOf, type SourceFile } from './source-file';
import { useDeploy, type DeployOptions } from './use-deploy';

export function Editor({ initial }: { initial: Draft }): ReactElement {
  const agent = useAgent();
  const { flag, can } = useViewer();
  const entrypoint = ENTRYPOINT[agent.runtime];
  const draft = useDraft(agent.id) ?? initial;
  const update = (change: Partial<Draft>): void =>
    storeDraft(agent.id, { ...(findDraft(agent.id) ?? initial), ...change });
  const [chosen, setChosen] = useState(entrypoint);
  const [focus, setFocus] = useState<Fault>();
  const [note, setNote] = useState('');
  const deploy = useDeploy(agent, draft, (change) => {
    update(change);
    if (change.saved) setNote('');
  });

  const find = (wanted: string): SourceFile | undefined => draft.files.find(({ path }) => path === wanted);
  const file = (flag.enabled && find(chosen)) || (find(entrypoint) as SourceFile);
  const text = textOf(file);
  const changed = changedPaths(draft);
  const readOnly = !can('DEPLOY') || agent.archivedAt !== null;
  const start = (options: DeployOptions = {}): void => {
    if (!readOnly && !deploy.busy) deploy.start({ ...options, note: note.trim() || undefined });
  };
  useHotkeys([['mod+S', () => start()]], [], true);

  const open = (path: string, fault?: Fault): void => {
    setChosen(path);
    setFocus(fault && { ...fault });
  };
  const edit = (content: string): void =>
    update({
      files: draft.files.map((each) =>
        each.path === file.path ? { path: each.path, content, base64: false } : each,
      ),
    });

  return (
    <Stack gap="sm">
      {!flag.enabled && <SingleFileNotice />}
      <Paper className="editor">
        {flag.enabled && (
          <FileList
            files={draft.files}
            current={file.path}
            changed={changed}
            faults={deploy.faults}
            onOpen={open}
            onChange={readOnly ? undefined : (files) => update({ files })}
          />
        )}
        <div className="editor-main">
          <Group className="pane-title" gap="xs">
            <Group gap="xs" flex="1 1 auto">
              <Mono>{file.path}</Mono>
              {file.base64 && text !== null && <Dim>UTF-16. An edit saves it as UTF-8.</Dim>}
              {changed.size > 0 && <Dim>{plural(changed.size, 'file')} changed</Dim>}
              {changed.size > 0 && (
                <Button
                  variant="subtle"
                  color="gray"
                  size="compact-xs"
                  onClick={() => confirmDiscard(() => update({ files: draft.saved }))}
                >
                  Discard
                </Button>
              )}
            </Group>
            {flag.enabled && !readOnly && (
              <TextInput
                size="xs"
                flex="1 1 120px"
                maw={260}
                aria-label="Note"
                placeholder="What changed?"
                value={note}
                onChange={({ target }) => setNote(target.value)}
              />
            )}
            <Button.Group>
              <ScopedButton
                needs="DEPLOY"
                size="xs"
                leftSection={<Rocket size={14} />}
                loading={deploy.busy}
                disabled={agent.archivedAt !== null}
                onClick={() => start()}
              >
                {flag.enabled ? 'Deploy' : 'Save'}
              </ScopedButton>
              {flag.enabled && !readOnly && <DeployMenu disabled={deploy.busy} onDeploy={start} />}
            </Button.Group>
          </Group>
          <Box className="editor-text">
            {text === null ? (
              <Empty icon={File} title="This file is not text">
                It is deployed as it is.
              </Empty>
            ) : (
              <FileEditor
                key={file.path}
                path={file.path}
                text={text}
                onChange={edit}
                readOnly={readOnly}
                faults={deploy.faults}
                focus={focus}
              />
            )}
          </Box>
          <DeployPanel
            deploy={deploy}
            onOpen={(fault) => open(fault.file ?? chosen, fault)}
            onOverwrite={() => start({ overwrite: true })}
          />
        </div>
      </Paper>
    </Stack>
  );
}

function confirmDiscard(discard: () => void): void {
  modals.openConfirmModal({
    title: 'Discard your changes?',
    labels: { confirm: 'Discard', cancel: 'Keep editing' },
    confirmProps: { color: 'red' },
    onConfirm: discard,
  });
}

function SingleFileNotice(): ReactElement {
  const { flag, isAdmin, to } = useViewer();
  return (
    <Alert icon={<Info size={18} />} title="Single-file mode">
      <Mono>{flag.name}</Mono> is off, so a save replaces the running code at once, with no version, build or
      rollback.{' '}
      {isAdmin ? <TextLink to={to('flag')}>Turn versioning on</TextLink> : 'An admin can turn it on'}.
    </Alert>
  );
}
