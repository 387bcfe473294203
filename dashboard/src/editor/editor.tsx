import { Alert, Badge, Box, Button, Group, Paper, Stack, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { File, Info, Rocket } from 'lucide-react';
import { useCallback, useState, type ReactElement } from 'react';
import { useAgent } from '../agents/current-agent';
import type { Fault } from '../api/http';
import { FileEditor } from '../code/file-editor';
import { useViewer } from '../shell/viewer';
import { confirmLoss, ScopedButton } from '../ui/action';
import { BUSY } from '../ui/dialog-form';
import { plural } from '../ui/format';
import { Empty } from '../ui/states';
import { Dim, Mono, TextLink } from '../ui/text';
import { DeployMenu } from './deploy-menu';
import { DeployPanel } from './deploy-panel';
import './editor.css';
import { withEdits } from './edits';
import { FileList } from './file-list';
import { textOf, type SourceFile } from './source-file';
import { useDeploy, type DeployOptions } from './use-deploy';
import { useDraft, type Source } from './use-draft';

export function Editor({ opened }: { opened: Source }): ReactElement {
  const agent = useAgent();
  const { flag, can } = useViewer();
  const draft = useDraft(agent.id, opened);
  const { entrypoint, changed, update } = draft;
  const deploy = useDeploy(agent, draft);
  const [chosen, setChosen] = useState(entrypoint);
  const [focus, setFocus] = useState<Fault>();

  const find = (wanted: string): SourceFile | undefined => draft.files.find(({ path }) => path === wanted);
  const file = (flag.enabled && find(chosen)) || (find(entrypoint) as SourceFile);
  const text = textOf(file);
  const readOnly = !can('DEPLOY') || agent.archivedAt !== null;
  const start = (options: DeployOptions = {}): void => {
    if (!readOnly && !deploy.busy) deploy.start(options);
  };
  useHotkeys([['mod+S', () => start()]], [], true);

  const open = useCallback((path: string, fault?: Fault): void => {
    setChosen(path);
    setFocus(fault && { ...fault });
  }, []);
  const edit = (content: string): void =>
    update({ files: withEdits(draft.files, [[file.path, { path: file.path, content, base64: false }]]) });

  return (
    <Stack gap="sm">
      {!flag.enabled && <SingleFileNotice />}
      <Paper className="editor">
        {flag.enabled && (
          <FileList
            files={draft.files}
            entrypoint={entrypoint}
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
              {!draft.isSafe && <Badge color="orange">Too large to survive a reload</Badge>}
              {changed.size > 0 && (
                <Button
                  variant="subtle"
                  color="gray"
                  size="compact-xs"
                  onClick={() => confirmLoss('Discard your changes?', 'Discard', draft.discard)}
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
                value={draft.note}
                onChange={({ target }) => update({ note: target.value })}
              />
            )}
            <Button.Group>
              <ScopedButton
                needs="DEPLOY"
                size="xs"
                leftSection={<Rocket size={14} />}
                {...(deploy.busy && BUSY)}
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
