import { fields, other, records, said, textOf, type Fields, type Format, type Part } from './message';

export const gemini: Format = {
  prompt: (request) => [
    { role: 'system', parts: partsIn(request.systemInstruction ?? request.system_instruction) },
    ...records(request.contents).map((content) => ({
      role: content.role === 'model' ? 'assistant' : 'user',
      parts: partsIn(content),
    })),
  ],

  answer(events) {
    const candidates = events.flatMap((event) => records(event.candidates));
    const byIndex = new Map<unknown, Part[]>();
    for (const { index = 0, content } of candidates) {
      const parts = byIndex.get(index) ?? [];
      byIndex.set(index, parts);
      for (const part of partsIn(content)) {
        const last = parts.at(-1);
        if (last?.kind === part.kind && (part.kind === 'text' || part.kind === 'thinking'))
          last.text += part.text;
        else parts.push(part);
      }
    }
    const finish = candidates.findLast((each) => each.finishReason)?.finishReason;
    return {
      messages: [...byIndex.values()].map((parts) => ({ role: 'assistant', parts })),
      stop: textOf(finish ?? fields(events[0]?.promptFeedback).blockReason),
    };
  },
};

const partsIn = (content: unknown): Part[] => records(fields(content).parts).flatMap(partOf);

/** The API takes each name in camel case and in snake case. */
function partOf(part: Fields): Part | Part[] {
  if ('text' in part) return said(part.text, part.thought ? 'thinking' : 'text');
  const call = part.functionCall ?? part.function_call;
  const result = part.functionResponse ?? part.function_response;
  if (!call && !result) return other(Object.keys(part)[0], part);
  const { id, name, args, response } = fields(call ?? result);
  return {
    kind: call ? 'call' : 'result',
    id: textOf(id),
    name: textOf(name),
    text: textOf(args ?? response),
  };
}
