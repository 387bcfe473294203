import { MergeView } from '@codemirror/merge';
import { lineNumbers } from '@codemirror/view';
import { useEffect, useRef, type ReactElement } from 'react';
import { READ_ONLY, textExtensions } from './extensions';

export function DiffView({
  path,
  before,
  after,
}: {
  path: string;
  before: string;
  after: string;
}): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const side = (doc: string, name: string) => ({
      doc,
      extensions: [textExtensions(`${path} ${name}`, path), READ_ONLY, lineNumbers()],
    });
    const view = new MergeView({
      parent: parent.current as HTMLElement,
      a: side(before, 'before'),
      b: side(after, 'after'),
      collapseUnchanged: {},
      diffConfig: { scanLimit: 10_000, timeout: 500 },
    });
    return () => view.destroy();
  }, [path, before, after]);
  return <div ref={parent} />;
}
