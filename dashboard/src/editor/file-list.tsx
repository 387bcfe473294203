import { Badge, Box, Group, NavLink, Text, TextInput } from '@mantine/core';
import { CirclePlay, FilePlus, FileText, PackagePlus, Pencil, Trash2 } from 'lucide-react';
import { memo, useState, type ReactElement } from 'react';
import { REQUIREMENTS_FILE, SOURCE_FILE } from '../../../src/runtimes/files';
import { useAgent } from '../agents/current-agent';
import type { Fault } from '../api/http';
import { confirmLoss, reportFailure } from '../ui/action';
import { openDialog } from '../ui/dialog';
import { DialogForm } from '../ui/dialog-form';
import { IconButton } from '../ui/icon-button';
import type { Edits } from './edits';
import { PackagePicker } from './package-picker';
import { withRequirement } from './requirements';
import { textOf, type SourceFile } from './source-file';
import type { DraftChange } from './use-draft';

interface FileListProps {
  files: SourceFile[];
  entrypoint: string;
  current: string;
  changed: Set<string>;
  faults: readonly Fault[];
  onOpen: (path: string) => void;
  /** Absent when the files cannot be changed. */
  onChange?: (change: DraftChange) => void;
}

export function FileList({
  files,
  entrypoint,
  current,
  changed,
  faults,
  onOpen,
  onChange,
}: FileListProps): ReactElement {
  const { runtime } = useAgent();
  const paths = files
    .map(({ path }) => path)
    .sort((a, b) => Number(b === entrypoint) - Number(a === entrypoint) || a.localeCompare(b));
  const put = (file: SourceFile, replaced = file.path): void => {
    const moved: Edits = replaced && replaced !== file.path ? [[replaced, null]] : [];
    onChange?.({
      edits: [...moved, [file.path, file]],
      ...(replaced === entrypoint && { entrypoint: file.path }),
    });
    onOpen(file.path);
  };
  const askPath = (title: string, file: SourceFile): void => {
    const close = openDialog({
      title,
      children: (
        <PathForm
          initial={file.path}
          taken={paths}
          onSubmit={(path) => {
            put({ ...file, path }, file.path);
            close();
          }}
        />
      ),
    });
  };
  const pickPackage = (): void => {
    const path = REQUIREMENTS_FILE[runtime];
    const file = files.find((each) => each.path === path);
    // A new requirements.txt takes the place of pyproject.toml's list, unless it includes that.
    const start = runtime === 'PYTHON' && paths.includes('pyproject.toml') ? '-e .\n' : '';
    const before = file ? textOf(file) : start;
    if (before === null)
      return reportFailure(new Error(`${path} is not UTF-8 or UTF-16 text. Replace it first.`));
    const close = openDialog({
      title: 'Add an allowed package',
      children: (
        <PackagePicker
          runtime={runtime}
          onPick={(picked) => {
            put({ path, content: withRequirement(runtime, before, picked), base64: false });
            close();
          }}
        />
      ),
    });
  };

  return (
    <nav className="editor-files" aria-label="Files">
      <Group className="pane-title" gap={0} pr={6} wrap="nowrap">
        <Text size="sm" fw={600} flex={1}>
          Files
        </Text>
        {onChange && current !== entrypoint && SOURCE_FILE[runtime].test(current) && (
          <IconButton
            icon={CirclePlay}
            label={`Make ${current} the entrypoint`}
            onClick={() => onChange({ entrypoint: current })}
          />
        )}
        {onChange && (
          <IconButton
            icon={Pencil}
            label={`Rename ${current}`}
            onClick={() => askPath('Rename', files.find(({ path }) => path === current) as SourceFile)}
          />
        )}
        {onChange && current !== entrypoint && (
          <IconButton
            icon={Trash2}
            label={`Delete ${current}`}
            onClick={() =>
              confirmLoss(`Delete ${current}?`, 'Delete', () => onChange({ edits: [[current, null]] }))
            }
          />
        )}
        {onChange && (
          <IconButton
            icon={FilePlus}
            label="New file"
            onClick={() => askPath('New file', { path: '', content: '', base64: false })}
          />
        )}
        {onChange && <IconButton icon={PackagePlus} label="Add a package" onClick={pickPackage} />}
      </Group>
      <Box p={6} style={{ overflowY: 'auto' }}>
        {paths.map((path) => (
          <FileRow
            key={path}
            path={path}
            isCurrent={path === current}
            isEntrypoint={path === entrypoint}
            isChanged={changed.has(path)}
            errors={faults.filter(({ file }) => file === path).length}
            onOpen={onOpen}
          />
        ))}
      </Box>
    </nav>
  );
}

interface FileRowProps {
  path: string;
  isCurrent: boolean;
  isEntrypoint: boolean;
  isChanged: boolean;
  errors: number;
  onOpen: (path: string) => void;
}

/** A keystroke renders no row again, however many files there are. */
const FileRow = memo(function FileRow({
  path,
  isCurrent,
  isEntrypoint,
  isChanged,
  errors,
  onOpen,
}: FileRowProps) {
  const dot = isChanged && <Box w={7} h={7} bdrs="xl" bg="yellow.6" role="img" aria-label="Changed" />;
  const count = errors > 0 && (
    <Badge color="red" size="sm" aria-label={`Errors: ${errors}`}>
      {errors}
    </Badge>
  );
  return (
    <NavLink
      component="button"
      px={8}
      noWrap
      label={path}
      title={isEntrypoint ? `${path} is the entrypoint` : path}
      active={isCurrent}
      aria-current={isCurrent}
      leftSection={isEntrypoint ? <CirclePlay size={14} /> : <FileText size={14} />}
      rightSection={count || dot}
      onClick={() => onOpen(path)}
    />
  );
});

function PathForm({
  initial,
  taken,
  onSubmit,
}: {
  initial: string;
  taken: string[];
  onSubmit: (path: string) => void;
}): ReactElement {
  const [typed, setTyped] = useState(initial);
  const path = typed.trim();
  const isTaken = path !== initial && taken.includes(path);
  return (
    <DialogForm confirm={initial ? 'Rename' : 'Create'} onSubmit={() => path && !isTaken && onSubmit(path)}>
      <TextInput
        label="Path"
        description="Use / for a folder."
        required
        data-autofocus
        value={typed}
        error={isTaken && 'A file already has this path.'}
        onChange={({ target }) => setTyped(target.value)}
      />
    </DialogForm>
  );
}
