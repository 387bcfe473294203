import { Box } from '@mantine/core';
import CodeMirror from '@uiw/react-codemirror';
import { useMemo, type ReactElement } from 'react';
import { Copy } from '../ui/action';
import { pretty } from '../ui/format';
import { Pane } from '../ui/layout';
import { READ_ONLY, textExtensions } from './extensions';

export function JsonView({
  label,
  text,
  maxHeight = '360px',
}: {
  label: string;
  text: string;
  maxHeight?: string;
}): ReactElement {
  const extensions = useMemo(() => [textExtensions(label, '.json'), READ_ONLY], [label]);
  return (
    <Box className="text-view" __vars={{ '--max-height': maxHeight }}>
      <CodeMirror
        value={text}
        extensions={extensions}
        theme="none"
        basicSetup={false}
        indentWithTab={false}
      />
    </Box>
  );
}

export function JsonPane({ title, value }: { title: string; value: unknown }): ReactElement {
  const text = useMemo(() => pretty(value), [value]);
  return (
    <Pane title={title} actions={<Copy value={text} />}>
      <JsonView label={title} text={text} />
    </Pane>
  );
}
