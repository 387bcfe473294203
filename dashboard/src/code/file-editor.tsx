import { EditorView } from '@codemirror/view';
import CodeMirror from '@uiw/react-codemirror';
import { memo, useCallback, useEffect, useMemo, useState, type ReactElement } from 'react';
import type { Fault } from '../api/http';
import { textExtensions } from './extensions';
import { lineFaults, showFaults } from './line-faults';

interface FileEditorProps {
  path: string;
  text: string;
  onChange: (path: string, text: string) => void;
  readOnly: boolean;
  /** Those of every file. A new list replaces what is shown. */
  faults: readonly Fault[];
  /** A new one moves the cursor to its line. */
  focus?: Fault;
}

/** The id of the text that tells how to leave the editor. */
export const EDITOR_HINT = 'editor-hint';
const described = EditorView.contentAttributes.of({ 'aria-describedby': EDITOR_HINT });
const SETUP = { foldGutter: false, syntaxHighlighting: false };

export const FileEditor = memo(function FileEditor(props: FileEditorProps): ReactElement {
  const { path, text, onChange, readOnly, faults, focus } = props;
  const [view, setView] = useState<EditorView>();
  const extensions = useMemo(() => [textExtensions(path, path), lineFaults, described], [path]);
  // CodeMirror holds lines, not their ends. An edit must not rewrite every line of a CRLF file.
  const [lineEnd, setLineEnd] = useState('\n');
  const found = text.includes('\r\n') ? '\r\n' : text.includes('\n') ? '\n' : lineEnd;
  if (found !== lineEnd) setLineEnd(found);
  const edit = useCallback(
    (edited: string) => onChange(path, edited.replaceAll('\n', lineEnd)),
    [onChange, path, lineEnd],
  );

  useEffect(() => {
    view?.dispatch({ effects: showFaults.of(faults.filter(({ file }) => file === path)) });
  }, [view, faults, path]);

  useEffect(() => {
    if (!view || focus?.file !== path) return;
    const { from } = view.state.doc.line(Math.min(focus.line || 1, view.state.doc.lines));
    view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { yMargin: 80 }) });
    view.focus();
  }, [view, focus, path]);

  return (
    <CodeMirror
      value={text.replace(/\r\n?/g, '\n')}
      onChange={edit}
      onCreateEditor={setView}
      extensions={extensions}
      basicSetup={SETUP}
      readOnly={readOnly}
      theme="none"
      height="100%"
      style={{ height: '100%' }}
    />
  );
});
