import { z } from 'zod';
import { DomainError } from '../../platform/index.js';
import { Decision, SIGNAL_NAME, SIGNAL_NAME_RULE, WaitKind, type Callbacks } from '../../runs/index.js';
import { checkDeclaration } from '../../versions/index.js';
import { member, type Member } from './member.js';

const MAX_SECONDS = 10 * 366 * 24 * 3600;
const MAX_QUESTION_LENGTH = 10_000;
const MAX_FIELDS = 100;

/** A time that has passed is now, as when a deadline is counted down. */
const seconds = z
  .number('Expected a number of seconds.')
  .max(MAX_SECONDS, 'A wait can last ten years.')
  .transform((given) => Math.max(0, given));
const signalName = z.string(SIGNAL_NAME_RULE).regex(SIGNAL_NAME, SIGNAL_NAME_RULE);

export const sleep = member({
  args: z.strictObject({ seconds }),
  changes: true,
  answer: (args, call) => call.wait({ kind: WaitKind.SLEEP, timeoutSeconds: args.seconds }),
});

export const sleepUntil = member({
  args: z.strictObject({
    time: z
      .number('Expected a date and time.')
      .refine(
        (time) => time < Date.now() / 1000 + MAX_SECONDS,
        'A wait can last ten years. A number is a Unix time in seconds.',
      ),
  }),
  changes: true,
  answer: ({ time }, call) =>
    call.wait({ kind: WaitKind.SLEEP, until: new Date(Math.ceil(Math.max(0, time) * 1000)) }),
});

export const wait = member({
  args: z.strictObject({ name: signalName, timeout: seconds.nullish() }),
  changes: true,
  answer: ({ name, timeout }, call) =>
    call.wait({ kind: WaitKind.SIGNAL, subject: name, timeoutSeconds: timeout }),
});

export const ask = member({
  args: z.strictObject({
    question: z
      .string()
      .min(1)
      .max(MAX_QUESTION_LENGTH)
      .regex(/^[^\0]*$/, 'It cannot have a NUL.'),
    fields: z.array(z.unknown(), 'Expected a list of fields, written like PARAMS.').max(MAX_FIELDS),
    timeout: seconds.nullish(),
  }),
  changes: true,
  answer({ question, fields: declared, timeout }, call) {
    const { fields, problems } = checkDeclaration(declared);
    const faults = problems.map(({ path, message }) => `${['fields', ...path].join('.')}: ${message}`);
    if (fields.some(({ type }) => type === 'file')) faults.push('A question cannot ask for a file.');
    if (faults.length > 0) throw new DomainError('ARGUMENTS_INVALID', `ask: ${faults.join(' ')}`);
    return call.wait({
      kind: WaitKind.QUESTION,
      description: question,
      arguments: { fields },
      allowedDecisions: [Decision.REJECT],
      timeoutSeconds: timeout,
    });
  },
});

export const callbackUrl = (callbacks: Callbacks): Member =>
  member({
    args: z.strictObject({ name: signalName }),
    changes: true,
    answer: ({ name }, call) => call.commit((tx) => callbacks.create(tx, call.run.id, name)),
  });
