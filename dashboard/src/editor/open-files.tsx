import { useCallbackRef } from '@mantine/hooks';
import { File } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import type { Fault } from '../api/http';
import { EDITOR_HINT, FileEditor } from '../code/file-editor';
import { Empty } from '../ui/states';
import { textOf, type SourceFile } from './source-file';

interface OpenFilesProps {
  files: SourceFile[];
  current: SourceFile;
  readOnly: boolean;
  faults: readonly Fault[];
  focus?: Fault;
  onEdit: (path: string, text: string) => void;
}

/** A file that has been opened keeps its editor, and with that its undo history, its cursor and its place. */
export function OpenFiles({ files, current, onEdit, ...shared }: OpenFilesProps): ReactElement {
  const [opened, setOpened] = useState([current.path]);
  if (!opened.includes(current.path)) setOpened([...opened, current.path]);
  const onChange = useCallbackRef(onEdit);
  return (
    <div className="editor-text">
      {opened.map((path) => {
        const file = files.find((each) => each.path === path);
        if (!file) return null;
        const text = textOf(file);
        return (
          <div key={path} className="editor-file" inert={file !== current}>
            {text === null ? (
              <Empty icon={File} title="This file is not text">
                It is deployed as it is.
              </Empty>
            ) : (
              <FileEditor path={path} text={text} onChange={onChange} {...shared} />
            )}
          </div>
        );
      })}
      <span id={EDITOR_HINT} className="editor-hint">
        Esc, then Tab, leaves the editor
      </span>
    </div>
  );
}
