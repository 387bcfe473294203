import { callError } from '../../gateway/call.js';
import { sha256, type Json, type JsonObject } from '../../platform/index.js';
import type { Script } from './script.js';

export interface Stage {
  note(uses: string, args: Json): void;
  /** Notes the call too. It ends the run if there is no answer, and `missing` says where to give one. */
  answer(uses: string, args: Json, given: Json | undefined, missing: string): Promise<Json>;
}

type Store = Map<string, string>;

const storeOf = (values: JsonObject): Store =>
  new Map(Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)]));
const valuesOf = (store: Store): JsonObject =>
  Object.fromEntries([...store].map(([key, text]) => [key, JSON.parse(text) as Json]));

/** The SDK's own members, in memory. Nothing waits: a sleep is over at once, and every signal has been sent already. */
export class ScriptedMembers {
  private readonly emitted: Json[] = [];
  private readonly stores: Record<string, Store>;
  private readonly children: (() => Promise<Json>)[] = [];

  constructor(
    private readonly script: Script,
    private readonly stage: Stage,
  ) {
    this.stores = { state: storeOf(script.state), session: storeOf(script.sessionState) };
  }

  get left(): { state: JsonObject; sessionState: JsonObject; emitted: Json[] } {
    const { stores, emitted } = this;
    return { state: valuesOf(stores.state!), sessionState: valuesOf(stores.session!), emitted };
  }

  async answer(member: string, args: JsonObject): Promise<Json> {
    const { script, stage } = this;
    const { name = '', agent = '', id = '' } = args as Record<string, string | undefined>;
    switch (member) {
      case 'emit':
        return (this.emitted.push(args.value ?? null), null);
      case 'sleep':
      case 'sleep_until':
        return (stage.note('sleep', args), null);
      case 'callback_url':
        return `https://pawl.invalid/callbacks/${name}`;
      case 'wait':
        return this.waitFor('wait', args, script.signals[name]?.shift(), `signals["${name}"]`);
      case 'ask': {
        const answer = await this.waitFor('ask', args, script.answers.shift(), 'answers');
        return typeof answer === 'string' ? { answer } : answer;
      }
      case 'start':
        return this.start(agent, args.params ?? {});
      case 'result':
        return (
          this.children[Number(id.split('-').at(-1))]?.() ??
          Promise.reject(callError('RUN_NOT_FOUND', `This run has started no child ${id}.`))
        );
      default:
        return this.onState(member, args as Record<string, string | undefined>);
    }
  }

  private waitFor(uses: string, args: JsonObject, given: Json | undefined, missing: string): Promise<Json> {
    const timeout = { $error: { code: 'WAIT_TIMEOUT', message: 'Its time is up.' } };
    return this.stage.answer(
      uses,
      args,
      given === undefined && typeof args.timeout === 'number' ? timeout : given,
      missing,
    );
  }

  private start(agent: string, params: Json): string {
    const { stage, script } = this;
    stage.note('start', { agent, params });
    let outcome: Promise<Json> | undefined;
    const number = this.children.push(
      () => (outcome ??= stage.answer('', params, script.children[agent], `children["${agent}"]`)),
    );
    return `00000000-0000-4000-8000-${`${number - 1}`.padStart(12, '0')}`;
  }

  private onState(
    member: string,
    { key = '', json = '', prefix = '', tag }: Record<string, string | undefined>,
  ): Json {
    const [owner = '', verb] = member.split('.');
    const store = this.stores[owner];
    if (!store) throw callError('NOT_IN_MANIFEST', `A test cannot answer ${member}.`);
    if (owner === 'session' && this.script.session === undefined)
      throw callError('NO_SESSION', 'This run has no session. Start it with one, or use `state`.');
    const text = store.get(key) ?? null;
    const reading = { json: text, tag: text && sha256(text) };
    if (verb === 'list')
      return { keys: [...store.keys()].filter((each) => each.startsWith(prefix)).sort(), next: null };
    if (verb === 'get' || (verb === 'swap' && tag !== reading.tag)) return reading;
    if (verb === 'delete') store.delete(key);
    else store.set(key, json);
    return null;
  }
}
