import { EditorView } from '@codemirror/view';
import CodeMirror from '@uiw/react-codemirror';
import { useEffect, useMemo, useState, type ReactElement } from 'react';
import type { Fault } from '../api/http';
import { textExtensions } from './extensions';
import { lineFaults, showFaults } from './line-faults';

interface FileEditorProps {
  path: string;
  text: string;
  onChange: (text: string) => void;
  readOnly: boolean;
  /** Those of every file. A new list replaces what is shown. */
  faults: readonly Fault[];
  /** A new one moves the cursor to its line. */
  focus?: Fault;
}

const HINT = 'editor-hint';
const described = EditorView.contentAttributes.of({ 'aria-describedby': HINT });
const SETUP = { foldGutter: false, syntaxHighlighting: false };

export function FileEditor({ path, text, onChange, readOnly, faults, focus }: FileEditorProps): ReactElement {
  const [view, setView] = useState<EditorView>();
  const extensions = useMemo(() => [textExtensions(path, path), lineFaults, described], [path]);
  // CodeMirror holds lines, not their ends. An edit must not rewrite every line of a CRLF file.
  const [lineEnd] = useState(text.includes('\r\n') ? '\r\n' : '\n');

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
    <>
      <CodeMirror
        value={text.replace(/\r\n?/g, '\n')}
        onChange={(edited) => onChange(edited.replaceAll('\n', lineEnd))}
        onCreateEditor={setView}
        extensions={extensions}
        basicSetup={SETUP}
        readOnly={readOnly}
        theme="none"
        height="100%"
        style={{ height: '100%' }}
      />
      <span id={HINT} className="editor-hint">
        Esc, then Tab, leaves the editor
      </span>
    </>
  );
}
