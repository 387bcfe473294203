import { javascript } from '@codemirror/lang-javascript';
import { json } from '@codemirror/lang-json';
import { python } from '@codemirror/lang-python';
import { HighlightStyle, indentUnit, syntaxHighlighting } from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { NONCE } from '../ui/nonce';
import './code.css';
import { typeOverLines } from './type-over';

const highlighting = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--syntax-keyword)' },
  { tag: tags.string, color: 'var(--syntax-string)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--syntax-literal)' },
  { tag: [tags.function(tags.variableName), tags.propertyName, tags.typeName], color: 'var(--syntax-name)' },
  { tag: tags.comment, color: 'var(--mantine-color-dimmed)' },
]);

function languageOf(path: string): Extension {
  if (path.endsWith('.py')) return [python(), indentUnit.of('    ')];
  if (path.endsWith('.json')) return json();
  return /\.[cm]?[jt]sx?$/.test(path) ? javascript({ typescript: true, jsx: path.endsWith('x') }) : [];
}

/** What every view of text has. Invisible and direction-changing characters are drawn, so none can mislead. */
export function textExtensions(label: string, path = ''): Extension[] {
  return [
    EditorView.cspNonce.of(NONCE),
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    highlightSpecialChars({ addSpecialChars: /[\u202a-\u202e\u2060-\u2069]/ }),
    syntaxHighlighting(highlighting),
    EditorView.lineWrapping,
    typeOverLines,
    languageOf(path),
  ];
}

export const READ_ONLY: Extension = [
  EditorState.readOnly.of(true),
  // It can be focused and searched, and brings up no keyboard on a phone.
  EditorView.contentAttributes.of({ inputmode: 'none' }),
];
