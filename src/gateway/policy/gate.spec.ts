import { projectOf } from '../../../test/support/project.js';
import { loadProject, operationOf } from '../../projects/index.js';
import { gateOf } from './gate.js';

const EDIT = { description: 'Check the amount.', allowedDecisions: ['approve', 'edit'] };

function decisionsFor(operation: string, ...interrupts: object[]) {
  const policies = Object.fromEntries(
    interrupts.map((interruptOn, n) => [`p${n}`, { hitl: { interruptOn } }]),
  );
  const shop = { type: 'mock', safety: { trusted: true }, operations: { refund: {}, note: {} } };
  const { graph } = loadProject(projectOf({ tools: { shop }, policies }));
  const call = { tool: 'shop', operation };
  return gateOf(Object.values(graph.policies), call, operationOf(graph.tools.shop!, operation)!)
    ?.allowedDecisions;
}

it('asks for approval of the one operation that is named', () => {
  expect(decisionsFor('refund', { 'tool.shop.refund': EDIT })).toEqual(['APPROVE', 'EDIT']);
  expect(decisionsFor('note', { 'tool.shop.refund': EDIT })).toBeUndefined();
});

it("puts an operation's entry before its tool's, but not before another policy's", () => {
  expect(decisionsFor('refund', { shop: true, 'tool.shop.refund': EDIT })).toEqual(['APPROVE', 'EDIT']);
  expect(decisionsFor('note', { shop: true, 'tool.shop.refund': EDIT })).toEqual(['APPROVE', 'REJECT']);
  expect(decisionsFor('refund', { shop: true }, { 'tool.shop.refund': EDIT })).toEqual(['APPROVE']);
});
