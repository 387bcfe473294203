// In a bundle, these calls would be answered as for the bundle, and not for the file that makes them.
import { parseSync, Visitor, type Node } from 'oxc-parser';

type Edit = [start: number, end: number, text: string];

const MAIN_GUARD = /^(?:require\.main\s*([=!])==?\s*module|module\s*([=!])==?\s*require\.main)$/;

/** Gives the files that changed. Every line stays where it was. `folder` is where the files lie in a sandbox. */
export function rewriteModuleCalls(texts: Map<string, string>, folder: string): Map<string, string> {
  const rewritten = new Map<string, string>();
  for (const [path, text] of texts) {
    const edits = editsOf(path, text, JSON.stringify(`${folder}/${path}`)).sort(([a], [b]) => a - b);
    const parts = edits.map(
      ([start, end, replacement], at) =>
        text.slice(edits[at - 1]?.[1] ?? 0, start) + replacement + text.slice(start, end).replace(/./g, ''),
    );
    if (edits.length > 0) rewritten.set(path, parts.join('') + text.slice(edits.at(-1)?.[1]));
  }
  return rewritten;
}

function editsOf(path: string, text: string, ownName: string): Edit[] {
  const edits: Edit[] = [];
  const written = ({ start, end }: Node): string => (end - start < 80 ? text.slice(start, end) : '');
  const callInstead = (call: Node, helper: string, argument: Node): void =>
    void edits.push([call.start, argument.start, `${helper}(${ownName}, `]);
  const answer = ({ start, end }: Node, isMain: boolean): void =>
    void edits.push([
      start,
      end,
      `globalThis.Boolean(globalThis.process.argv[1] ${isMain ? '===' : '!=='} ${ownName})`,
    ]);
  new Visitor({
    ImportExpression(node) {
      if (!isConstant(node.source)) callInstead(node, '__pawlImport', node.source);
    },
    CallExpression(node) {
      const [callee, [argument]] = [written(node.callee), node.arguments];
      if (argument && callee === 'require' && !isConstant(argument))
        callInstead(node, '__pawlRequire', argument);
      if (argument && callee === 'require.resolve') callInstead(node, '__pawlResolve', argument);
    },
    BinaryExpression(node) {
      const guard = MAIN_GUARD.exec(written(node));
      if (guard) answer(node, (guard[1] ?? guard[2]) === '=');
    },
    UnaryExpression(node) {
      if (written(node) === '!module.parent') answer(node, true);
    },
    MemberExpression(node) {
      if (written(node) === 'import.meta.main') answer(node, true);
    },
  }).visit(parseSync(path, text).program);
  return edits;
}

const isConstant = (node: Node): boolean =>
  node.type === 'Literal' || (node.type === 'TemplateLiteral' && node.expressions.length === 0);
