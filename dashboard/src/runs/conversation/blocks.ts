import { fields, listOf, other, said, textOf, type Part } from './message';

/** A message's content, as OpenAI and Anthropic write it. No type of block means two things between them. */
export const partsOf = (content: unknown): Part[] => listOf(content).flatMap(partOf);

/** Content as one text, such as what a tool gave back. */
export const flatten = (content: unknown): string =>
  partsOf(content)
    .map(({ text }) => text)
    .join('\n');

function partOf(given: unknown): Part | Part[] {
  if (typeof given !== 'object') return said(given);
  const block = fields(given);
  const type = textOf(block.type);
  if (/^((input|output|summary|reasoning)_)?text$/.test(type)) return said(block.text);
  if (type === 'thinking') return said(block.thinking, 'thinking');
  if (type === 'refusal') return said(block.refusal, 'refusal');
  if (type.endsWith('tool_use'))
    return { kind: 'call', id: textOf(block.id), name: textOf(block.name), text: textOf(block.input) };
  if (!type.endsWith('tool_result')) return other(type, block);
  const failed = block.is_error === true;
  return { kind: 'result', id: textOf(block.tool_use_id), name: '', text: flatten(block.content), failed };
}
