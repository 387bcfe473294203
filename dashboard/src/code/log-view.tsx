import { search, searchKeymap } from '@codemirror/search';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { Box } from '@mantine/core';
import { useEffect, useRef, type ReactElement } from 'react';
import { READ_ONLY, textExtensions } from './extensions';
import { followEnd } from './follow-end';

// eslint-disable-next-line no-control-regex -- a terminal's colour and cursor codes start with ESC
const TERMINAL_CODES = /\x1b\[[0-9;?]*[A-Za-z]/g;

/** A text that only grows. CodeMirror draws just the part that is in view, and searches all of it. */
export function LogView({
  label,
  text,
  maxHeight,
}: {
  label: string;
  text: string;
  maxHeight: string;
}): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  const log = useRef<{ view: EditorView; shown: number }>(null);

  useEffect(() => {
    const extensions = [
      textExtensions(label),
      READ_ONLY,
      followEnd,
      lineNumbers(),
      search({ top: true }),
      keymap.of(searchKeymap),
    ];
    const view = new EditorView({ parent: parent.current as HTMLElement, extensions });
    log.current = { view, shown: 0 };
    return () => view.destroy();
  }, [label]);

  useEffect(() => {
    // The last line end waits for the next line, so that the log does not end in a blank one.
    const end = text.length - (/\r?\n?$/.exec(text.slice(-2))?.[0].length ?? 0);
    if (!log.current || end <= log.current.shown) return;
    const { view, shown } = log.current;
    view.dispatch({
      changes: { from: view.state.doc.length, insert: text.slice(shown, end).replace(TERMINAL_CODES, '') },
    });
    log.current.shown = end;
  }, [text, label]);

  return <Box ref={parent} className="text-view" __vars={{ '--max-height': maxHeight }} />;
}
