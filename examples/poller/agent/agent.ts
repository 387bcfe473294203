// Announces each new order, and goes on from there in its next run.
import * as pawl from 'pawl/agent';
import { ordersAfter } from './shop.js';

const announced: number[] = [];
for (const { id, item } of ordersAfter(await pawl.state.get('cursor', 0))) {
  await pawl.call('tool.chat.post', { text: `Order ${id} has come in: ${item}.` });
  // After each order, so that a run that fails halfway leaves only the rest to the next.
  await pawl.state.set('cursor', id);
  announced.push(id);
}
pawl.output({ announced });
