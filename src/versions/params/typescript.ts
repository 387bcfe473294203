import { parseSync, type Node } from 'oxc-parser';
import type { Json } from '../../platform/index.js';
import { SET_ONCE, type ParamsSource, type Shape } from './literal.js';

const CHANGES_PARAMS = /^PARAMS\s*(\.\s*(push|unshift|splice|pop|shift|sort|reverse)\b|(\[[^\n=]*)?=(?!=))/;

/** The value of the top-level PARAMS, or undefined when there is none. */
export function readTypeScriptParams(source: ParamsSource): Json | undefined {
  const { program, errors } = parseSync(source.file, source.text, {
    sourceType: 'module',
    preserveParens: false,
  });
  const [error] = errors;
  if (error && program.body.length === 0)
    throw source.error(error.labels[0]?.start ?? 0, error.message, 'SYNTAX_ERROR');

  let literal: Node | undefined;
  for (const statement of program.body) {
    if (CHANGES_PARAMS.test(source.text.slice(statement.start, statement.end)))
      throw source.error(statement.start, SET_ONCE);
    if (
      statement.type === 'ImportDeclaration' &&
      statement.specifiers.some(({ local }) => local.name === 'PARAMS')
    ) {
      throw source.error(
        statement.start,
        `PARAMS is read from ${source.file} alone, so it cannot be imported. Write it out here.`,
      );
    }
    const declaration = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    if (declaration?.type !== 'VariableDeclaration') continue;
    for (const { id, init, start } of declaration.declarations) {
      if (id.type !== 'Identifier' || id.name !== 'PARAMS') continue;
      if (literal || !init) throw source.error(start, SET_ONCE);
      literal = init;
    }
  }
  return literal && source.read<Node>({ offsetOf: (node) => node.start, shapeOf }, literal);
}

function shapeOf(node: Node): Shape<Node> | null {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSTypeAssertion':
    case 'TSNonNullExpression':
      return shapeOf(node.expression);
    case 'Literal':
      return 'regex' in node || 'bigint' in node || node.value === Infinity ? null : { scalar: node.value };
    case 'TemplateLiteral':
      return node.expressions.length === 0 ? { scalar: node.quasis[0]?.value.cooked ?? '' } : null;
    case 'UnaryExpression': {
      const operand = shapeOf(node.argument);
      if (!operand || !('scalar' in operand) || typeof operand.scalar !== 'number') return null;
      return node.operator === '-' ? { scalar: 0 - operand.scalar } : node.operator === '+' ? operand : null;
    }
    case 'ArrayExpression':
      return node.elements.every((element) => element !== null) ? { items: node.elements } : null;
    case 'ObjectExpression':
      return { entries: node.properties.map(entryOf) };
    default:
      return null;
  }
}

/** A spread stands for both key and value, and is then refused on its own line. */
function entryOf(property: Node): [Node, Node] {
  if (property.type !== 'Property') return [property, property];
  const { key, value, computed } = property;
  if (key.type !== 'Identifier' || computed) return [key, value];
  return [{ type: 'Literal', value: key.name, raw: null, start: key.start, end: key.end }, value];
}
