import type { Json } from '../../platform/index.js';
import { jsonAnswer, type Answer, type CallRequest } from '../call.js';

/**
 * Code that is failing often saves or emits something on its way out, as LangGraph's checkpointers do. Stopped at that
 * write, it would never show its error. So such writes go here, where they reach nothing.
 */
export class ScratchState {
  private readonly values = new Map<string, Json>();
  /** What these keys hold is the journal's to say. */
  private readonly recorded = new Set<string>();
  /** Read as unset. Only an `update`, which swaps them next, has to cope with that at any time. */
  private readonly assumed = new Set<string>();

  /** Whether all that it has answered is what a real run could have been told. */
  get isSound(): boolean {
    return this.assumed.size === 0;
  }

  noteRecorded(request: CallRequest): void {
    if (request.kind === 'member') this.recorded.add(read(request).key);
  }

  /** Undefined for a call whose answer it cannot know. */
  answer(request: CallRequest): Answer | undefined {
    if (request.kind !== 'member') return undefined;
    if (request.member === 'emit') return jsonAnswer(null);
    const { key, verb } = read(request);
    if (verb === 'set' || verb === 'delete' || verb === 'swap') {
      this.values.set(key, request.args.json ?? null);
      if (verb === 'swap') this.assumed.delete(key);
      return jsonAnswer(null);
    }
    if (verb !== 'get' || (this.recorded.has(key) && !this.values.has(key))) return undefined;
    if (!this.values.has(key)) this.assumed.add(key);
    return jsonAnswer({ json: this.values.get(key) ?? null, tag: null });
  }
}

function read({ member, args }: Extract<CallRequest, { kind: 'member' }>): { key: string; verb?: string } {
  const [holder, verb] = member.split('.');
  return { key: JSON.stringify([holder, args.key]), verb };
}
