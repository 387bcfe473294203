import { MergeView } from '@codemirror/merge';
import { EditorView, lineNumbers } from '@codemirror/view';
import { useEffect, useRef, type ReactElement } from 'react';
import { READ_ONLY, textExtensions } from './extensions';

/** With nothing before it, a file is shown by itself. */
export function DiffView({
  path,
  before,
  after,
}: {
  path: string;
  before: string | null;
  after: string;
}): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const side = (doc: string, name: string) => ({
      doc,
      extensions: [textExtensions(`${path} ${name}`, path), READ_ONLY, lineNumbers()],
    });
    const element = parent.current as HTMLElement;
    const view =
      before === null
        ? new EditorView({ parent: element, ...side(after, 'after') })
        : new MergeView({
            parent: element,
            a: side(before, 'before'),
            b: side(after, 'after'),
            collapseUnchanged: {},
            diffConfig: { scanLimit: 10_000, timeout: 500 },
          });
    return () => view.destroy();
  }, [path, before, after]);
  return <div ref={parent} />;
}
