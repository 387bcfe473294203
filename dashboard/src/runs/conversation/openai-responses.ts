import { flatten, partsOf } from './blocks';
import {
  fields,
  listOf,
  other,
  records,
  said,
  textOf,
  type Fields,
  type Format,
  type Message,
} from './message';

export const openAiResponses: Format = {
  prompt: ({ instructions, input }) => [
    { role: 'system', parts: said(instructions) },
    ...listOf(input).map((item) =>
      itemOf(typeof item === 'string' ? { role: 'user', content: item } : fields(item)),
    ),
  ],

  answer(events) {
    const whole = fields(events.findLast((event) => event.response)?.response ?? events[0]);
    const output = records(whole.output);
    const parts = (output.length > 0 ? output : itemsIn(events)).flatMap((item) => itemOf(item).parts);
    return {
      messages: [{ role: 'assistant', parts }],
      stop: textOf(fields(whole.incomplete_details).reason ?? whole.status),
    };
  },
};

function itemOf(item: Fields): Message {
  const type = textOf(item.type);
  const call = { id: textOf(item.call_id), name: textOf(item.name) || type };
  if (item.role) return { role: textOf(item.role), parts: partsOf(item.content) };
  if (type.endsWith('_call_output'))
    return { role: 'tool', parts: [{ kind: 'result', ...call, name: '', text: flatten(item.output) }] };
  if (type === 'reasoning')
    return { role: 'assistant', parts: said(flatten(item.summary) || flatten(item.content), 'thinking') };
  if (!item.call_id) return { role: 'assistant', parts: [other(type, item)] };
  const text = textOf(item.arguments ?? item.input ?? item.action ?? item.operation);
  return { role: 'assistant', parts: [{ kind: 'call', ...call, text }] };
}

/** What a stream had given when it broke off. */
function itemsIn(events: Fields[]): Fields[] {
  const items = new Map<unknown, Fields>();
  for (const { type, output_index: index, item, delta } of events) {
    const begun = items.get(index);
    if (item)
      items.set(index, { ...fields(item), ...(type === 'response.output_item.added' && { content: '' }) });
    else if (begun && type === 'response.output_text.delta')
      begun.content = textOf(begun.content) + textOf(delta);
    else if (begun && type === 'response.function_call_arguments.delta')
      begun.arguments = textOf(begun.arguments) + textOf(delta);
  }
  return [...items.values()];
}
