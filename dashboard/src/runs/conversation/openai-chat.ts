import { flatten, partsOf } from './blocks';
import {
  fields,
  records,
  said,
  textOf,
  type Fields,
  type Format,
  type Message,
  type ToolCall,
} from './message';

export const openAiChat: Format = {
  prompt: ({ messages }) => records(messages).map(messageOf),

  answer(events) {
    const choices = new Map<unknown, Fields[]>();
    for (const choice of events.flatMap((event) => records(event.choices))) {
      const index = choice.index ?? 0;
      if (!choices.get(index)?.push(choice)) choices.set(index, [choice]);
    }
    const all = [...choices.values()];
    return {
      messages: all.map((pieces) =>
        messageOf({
          ...fields(pieces[0]?.message ?? joined(pieces.map(({ delta }) => fields(delta)))),
          role: 'assistant',
        }),
      ),
      stop: textOf(all[0]?.findLast((choice) => choice.finish_reason)?.finish_reason),
    };
  },
};

function messageOf(message: Fields): Message {
  const { role, content, name, tool_call_id: id } = message;
  if (role === 'tool' || role === 'function')
    return { role, parts: [{ kind: 'result', id: textOf(id), name: textOf(name), text: flatten(content) }] };
  return {
    role: textOf(role),
    parts: [
      ...said(message.reasoning_content ?? message.reasoning, 'thinking'),
      ...partsOf(content),
      ...said(message.refusal, 'refusal'),
      ...[...records(message.tool_calls), ...records(message.function_call)].map(callOf),
    ],
  };
}

function callOf(call: Fields): ToolCall {
  const { name, arguments: args, input } = fields(call.function ?? call.custom ?? call);
  return { kind: 'call', id: textOf(call.id), name: textOf(name), text: textOf(args ?? input) };
}

function joined(deltas: Fields[]): Fields {
  const calls: ToolCall[] = [];
  const byIndex = new Map<unknown, ToolCall>();
  for (const delta of deltas.flatMap((each) => [
    ...records(each.tool_calls),
    ...records(each.function_call),
  ])) {
    const piece = callOf(delta);
    const begun = byIndex.get(delta.index);
    // Some compatible servers give every call the same index, or none.
    if (begun && (!piece.id || piece.id === begun.id)) {
      begun.text += piece.text;
      continue;
    }
    calls.push(piece);
    byIndex.set(delta.index, piece);
  }
  const all = (read: (delta: Fields) => unknown): string => deltas.map((each) => textOf(read(each))).join('');
  return {
    content: all(({ content }) => content),
    refusal: all(({ refusal }) => refusal),
    reasoning: all((delta) => delta.reasoning_content ?? delta.reasoning),
    tool_calls: calls.map(({ id, name, text }) => ({ id, name, arguments: text })),
  };
}
