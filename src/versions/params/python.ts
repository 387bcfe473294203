import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import type { Json } from '../../platform/index.js';
import { SET_ONCE, type ParamsSource, type Shape } from './literal.js';
import { readPythonString } from './python-string.js';

const CHANGES_PARAMS =
  /^PARAMS\s*(\.\s*(append|extend|insert|pop|remove|clear|sort|reverse)\b|[+*]=|\[[^\n=]*=(?!=))/;
const MODULE_LEVEL_BLOCKS = [
  'StatementGroup',
  'IfStatement',
  'TryStatement',
  'WithStatement',
  'ForStatement',
  'WhileStatement',
  'Body',
];

/** The value of the top-level PARAMS, or undefined when there is none. */
export function readPythonParams(source: ParamsSource): Json | undefined {
  const textOf = (node: SyntaxNode): string => source.text.slice(node.from, node.to);
  const tree = parser.parse(source.text);
  let value: SyntaxNode[] | undefined;

  const visit = (statement: SyntaxNode, topLevel: boolean): void => {
    if (MODULE_LEVEL_BLOCKS.includes(statement.name)) {
      return partsOf(statement).forEach((part) =>
        visit(part, topLevel && statement.name === 'StatementGroup'),
      );
    }
    if (CHANGES_PARAMS.test(textOf(statement))) throw source.error(statement.from, SET_ONCE);
    if (statement.name === 'ImportStatement' && /\bPARAMS\b(?!\s+as\b)/.test(textOf(statement))) {
      throw source.error(
        statement.from,
        `PARAMS is read from ${source.file} alone, so it cannot be imported. Write it out here.`,
      );
    }
    const parts = statement.name === 'AssignStatement' ? partsOf(statement) : [];
    const equals = parts.findLastIndex(({ name }) => name === 'AssignOp');
    if (!parts.slice(0, Math.max(equals, 0)).some((target) => textOf(target) === 'PARAMS')) return;
    if (value || !topLevel) throw source.error(statement.from, SET_ONCE);
    value = parts.slice(equals + 1);
  };
  partsOf(tree.topNode).forEach((statement) => visit(statement, true));

  const [literal, extra] = value ?? [];
  if (extra) throw source.error(extra.from, 'PARAMS must be one list. Check its brackets and commas.');
  if (literal)
    return source.read({ offsetOf: (node) => node.from, shapeOf: (node) => shapeOf(node, source) }, literal);

  // A syntax error above it can hide the assignment. Saying so is better than finding no params.
  for (const { index } of source.text.matchAll(/^PARAMS\s*(:[^=\n]+)?=/gm)) {
    if (tree.resolveInner(index, 1).name.endsWith('String')) continue;
    throw source.error(
      index,
      'PARAMS cannot be read, because of a syntax error here or above.',
      'SYNTAX_ERROR',
    );
  }
  return undefined;
}

function partsOf(node: SyntaxNode): SyntaxNode[] {
  const parts: SyntaxNode[] = [];
  for (let part = node.firstChild; part; part = part.nextSibling)
    if (part.name !== 'Comment') parts.push(part);
  return parts;
}

function shapeOf(node: SyntaxNode, source: ParamsSource): Shape<SyntaxNode> | null {
  const text = source.text.slice(node.from, node.to);
  // The grammar takes the float `1.` for an unfinished attribute.
  if (node.name === 'Number' || /^\d[\d_]*\.$/.test(text)) return numberOf(text);
  const parts = partsOf(node);
  if (parts.some((part) => part.type.isError)) return null;
  const inner = parts.slice(1, -1).filter(({ name }) => name !== ',');

  switch (node.name) {
    case 'None':
      return { scalar: null };
    case 'Boolean':
      return { scalar: text === 'True' };
    case 'String':
    case 'ContinuedString': {
      const pieces = (node.name === 'String' ? [node] : parts).map(({ from, to }) =>
        readPythonString(source.text.slice(from, to), (message) => source.error(from, message)),
      );
      return pieces.includes(null) ? null : { scalar: pieces.join('') };
    }
    case 'UnaryExpression': {
      const operand = parts[1] && shapeOf(parts[1], source);
      if (!operand || !('scalar' in operand) || typeof operand.scalar !== 'number' || !/^[+-]/.test(text))
        return null;
      return { scalar: text.startsWith('-') ? 0 - operand.scalar : operand.scalar };
    }
    case 'ParenthesizedExpression':
      return inner[0] ? shapeOf(inner[0], source) : null;
    case 'ArrayExpression':
    case 'TupleExpression':
      return { items: inner };
    case 'DictionaryExpression': {
      const colons = [...inner.keys()].filter((index) => inner[index]?.name === ':');
      if (inner.length !== colons.length * 3) return null;
      return {
        entries: colons.map((index) => [inner[index - 1], inner[index + 1]] as [SyntaxNode, SyntaxNode]),
      };
    }
    default:
      return null;
  }
}

function numberOf(text: string): Shape<SyntaxNode> | null {
  const scalar = Number(text.replaceAll('_', ''));
  return Number.isFinite(scalar) ? { scalar } : null;
}
