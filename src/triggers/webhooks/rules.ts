import type { HttpHeaders } from '../../platform/http/index.js';
import {
  DomainError,
  findLossyJson,
  isRecord,
  MIB,
  throwFaults,
  type Fault,
  type Json,
} from '../../platform/index.js';
import { referencesIn, valueAt, type Reference } from '../../projects/index.js';
import { fillReferences, MAX_SIGNAL_BYTES, SIGNAL_NAME, SIGNAL_NAME_RULE } from '../../runs/index.js';
import { comparisonsIn, holds, predicateSchema, readingsOf, type Predicate } from '../../versions/index.js';
import type { Webhook } from '../trigger.entity.js';
import { usualIdOf } from './senders.js';

/** What decides whether a delivery starts a run, and with what. */
export type Rules = Omit<Webhook['config'], 'signature'>;

/** A delivery as references see it. */
export type WebhookEvent = { body: Json; headers: HttpHeaders };

const MAX_ID_LENGTH = 255;

/** Checks the rules of a save, and reports every fault at once. */
export function readRules(given: Record<keyof Rules, unknown>): Rules {
  throwFaults(Object.entries(given).flatMap(([field, value]) => findLossyJson(value, field) ?? []));
  const rules = given as Rules;
  const { mapping, when, deliveryId, session = null, runId = null } = rules;
  const faults = [
    ...Object.entries({ mapping, deliveryId, session, runId }).flatMap(([field, template]) =>
      referencesIn(template).flatMap((each) => faultsOfReference(field, each)),
    ),
    ...faultsOfSignal(rules),
    ...(when === null ? [] : faultsOfFilter(when)),
  ];
  if (mapping !== null && !isRecord(mapping))
    faults.push(invalid('mapping', 'It must be an object, such as {"pr": "${body.number}"}.'));
  if (deliveryId !== null && referencesIn(deliveryId).length === 0)
    faults.push(invalid('deliveryId', 'It must hold a reference, such as ${body.id}.'));
  throwFaults(faults);
  return rules;
}

export function isWanted({ when }: Rules, event: WebhookEvent): boolean {
  // GitHub sends this when a webhook is set up.
  if (event.headers['x-github-event'] === 'ping') return false;
  return when === null || holds(when, (field) => asCompared(valueAt(event, pathOf(field)), field, when));
}

/** A form or a header has only text, which would never equal the number or the boolean in a filter. */
function asCompared(value: Json | undefined, field: string, when: Predicate): unknown {
  const types = comparisonsIn(when)
    .filter((each) => each.field === field)
    .flatMap(({ field, is_empty, not_empty, ...operands }) => Object.values(operands).flat())
    .map((operand) => typeof operand);
  return types.includes('string')
    ? value
    : (readingsOf(value).find((each) => types.includes(typeof each)) ?? value);
}

export function paramsOf({ mapping }: Rules, event: WebhookEvent, maxMib: number): Json {
  const params = mapping === null ? event.body : fill(mapping, event, maxMib);
  if (isRecord(params)) return params;
  throw new DomainError(
    'BAD_BODY',
    'The body is not a JSON object. Give the webhook a mapping that picks from it.',
  );
}

export function payloadOf({ mapping }: Rules, event: WebhookEvent): Json {
  return mapping === null ? event.body : fill(mapping, event, MAX_SIGNAL_BYTES / MIB);
}

/** A delivery that lacks what the template names is refused: with no session, it would run with no memory and out of turn. */
export function nameOf(template: string | null | undefined, event: WebhookEvent): string | null {
  if (typeof template !== 'string') return null;
  const isText = (value: unknown): boolean =>
    typeof value === 'number' || (typeof value === 'string' && value !== '');
  const lacking = referencesIn(template).find(({ path }) => !isText(valueAt(event, path)));
  if (lacking) throw new DomainError('REFERENCE_UNRESOLVED', `${lacking.token} must be text or a number.`);
  const name = fill(template, event, 1) as string | number;
  if (!/\p{Cc}/u.test(`${name}`)) return `${name}`;
  throw new DomainError('INVALID_INPUT', `${template} must not hold a control character.`);
}

export function deliveryIdOf(
  { deliveryId, signature }: Webhook['config'],
  event: WebhookEvent,
): string | null {
  const id = deliveryId === null ? usualIdOf(signature, event) : fill(deliveryId, event, 1);
  if (id === undefined) return null;
  const text = typeof id === 'string' || typeof id === 'number' ? String(id) : '';
  if (text !== '' && text.length <= MAX_ID_LENGTH && !/\p{Cc}/u.test(text)) return text;
  throw new DomainError(
    'BAD_DELIVERY_ID',
    `${deliveryId ?? 'The delivery id'} must be a number, or 1 to ${MAX_ID_LENGTH} characters of plain text.`,
  );
}

/** A number that JSON.parse may have rounded is refused, inside a longer text too. */
function fill(template: Json, event: WebhookEvent, maxMib: number): Json {
  // A template may name a large value thousands of times, so each is looked through once.
  const values = new Map(referencesIn(template).map(({ path }) => [valueAt(event, path) ?? null, path]));
  throwFaults([...values].flatMap(([value, path]) => findLossyJson(value, path.join('.')) ?? []));
  return fillReferences(template, event, maxMib);
}

function faultsOfSignal({ signal = null, session = null, runId = null }: Rules): Fault[] {
  if (session === '') return [invalid('session', 'It must not be empty.')];
  if (signal === null) return runId === null ? [] : [invalid('runId', 'It does nothing without a signal.')];
  if (!SIGNAL_NAME.test(signal)) return [invalid('signal', SIGNAL_NAME_RULE)];
  if ((session === null) !== (runId === null)) return [];
  return [invalid('signal', 'Say which run it is for, with either runId or session.')];
}

function faultsOfFilter(when: unknown): Fault[] {
  const { data, error } = predicateSchema.safeParse(when);
  if (error) return error.issues.map(({ message, path }) => invalid(['when', ...path].join('.'), message));
  return comparisonsIn(data).flatMap(({ field = '' }) =>
    faultsOfReference('when', { token: `"${field}"`, path: /[${}]/.test(field) ? [] : pathOf(field) }),
  );
}

function faultsOfReference(field: string, { token, path }: Reference): Fault[] {
  const refuse = (problem: string): Fault[] => [
    { code: 'BAD_REFERENCE', message: `${token} ${problem}`, field },
  ];
  const [root, header = ''] = path;
  if (root === 'body' && !path.includes('')) return [];
  if (root !== 'headers' || path.length !== 2 || header === '')
    return refuse('names nothing in a delivery. A path is body, body.<key>... or headers.<name>.');
  return header === header.toLowerCase()
    ? []
    : refuse(`needs the header in lower case: ${header.toLowerCase()}.`);
}

const pathOf = (field: string): string[] => referencesIn(`\${${field}}`)[0]?.path ?? [];

const invalid = (field: string, problem: string): Fault => ({
  code: 'INVALID_INPUT',
  message: `${field}: ${problem}`,
  field,
});
