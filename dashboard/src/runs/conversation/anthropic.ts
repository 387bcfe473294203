import { partsOf } from './blocks';
import { fields, records, textOf, type Fields, type Format } from './message';

export const anthropic: Format = {
  prompt: ({ system, messages }) => [
    { role: 'system', parts: partsOf(system) },
    ...records(messages).map(({ role, content }) => ({ role: textOf(role), parts: partsOf(content) })),
  ],

  answer(events) {
    const [whole = {}] = events;
    const last = fields(events.findLast(({ type }) => type === 'message_delta')?.delta ?? whole);
    return {
      messages: [{ role: 'assistant', parts: partsOf(whole.content ?? blocksIn(events)) }],
      stop: textOf(last.stop_reason),
    };
  },
};

function blocksIn(events: Fields[]): Fields[] {
  const blocks = new Map<unknown, Fields>();
  for (const { index, content_block: started, delta } of events) {
    if (started) blocks.set(index, { ...fields(started) });
    const block = blocks.get(index);
    if (!block) continue;
    const { text, thinking, partial_json: input } = fields(delta);
    for (const [name, more] of Object.entries({ text, thinking, input }))
      if (more) block[name] = (typeof block[name] === 'string' ? block[name] : '') + textOf(more);
  }
  return [...blocks.values()];
}
