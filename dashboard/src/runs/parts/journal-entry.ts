import { count, dollars, duration, exactTime, sentence, shortId, summary } from '../../ui/format';
import type { Tone } from '../../ui/timeline-stop';

export interface Entry {
  position: number;
  type: 'CALL' | 'RESULT' | 'DENIAL' | 'APPROVAL' | 'DECISION' | 'STEP';
  detail: Detail;
  /** Only its start, if it has more bytes. */
  body: string;
  bodyBytes: number;
  createdAt: string;
}

/** The members of an entry's `detail` that are shown. */
export interface Detail {
  call?: number;
  uses?: string;
  step?: string;
  during?: string[];
  binding?: boolean;
  line?: string;
  blob?: { bytes: number };
  status?: number | string;
  error?: { code: string; message: string };
  remedy?: string;
  decidedBy?: string | null;
  comment?: string | null;
  durationMs?: number;
  interrupted?: boolean;
  costUsd?: number;
  usage?: Partial<Record<string, number>>;
  estimated?: boolean;
  masked?: number;
}

export interface Description {
  event: string;
  tone?: Tone;
  /** What was called, as the agent's code names it. */
  call?: string;
  about: string;
}

interface Member {
  /** The names of its call and of its result. */
  events: [call: string, result: string];
  waits?: true;
  about?: (args: Record<string, unknown>) => string;
}

const MEMBER_PREFIX = 'sdk.';
const key: Member['about'] = (args) => summary(args.key);
const keyAndValue: Member['about'] = (args) => `${summary(args.key)} = ${summary(args.json)}`;

/** The SDK's own members. `session` has those of `state`. */
const MEMBERS: Record<string, Member> = {
  emit: { events: ['Emitted', 'Stored'], about: ({ value }) => JSON.stringify(value ?? null) },
  attach: { events: ['Attached', 'Stored'], about: ({ name }) => summary(name) },
  'state.get': { events: ['Read', 'Got'], about: key },
  'state.list': { events: ['Listed', 'Got'] },
  'state.set': { events: ['Wrote', 'Stored'], about: keyAndValue },
  'state.swap': { events: ['Updating', 'Got'], about: keyAndValue },
  'state.delete': { events: ['Deleted', 'Stored'], about: key },
  sleep: {
    events: ['Slept', 'Woke'],
    waits: true,
    about: ({ seconds }) => `for ${duration(Math.max(0, Number(seconds)) * 1000)}`,
  },
  sleep_until: {
    events: ['Slept', 'Woke'],
    waits: true,
    about: ({ time }) => `until ${exactTime(new Date(Math.max(0, Number(time)) * 1000).toISOString())}`,
  },
  wait: {
    events: ['Waited', 'Signalled'],
    waits: true,
    about: ({ name }) => `for the signal ${summary(name)}`,
  },
  callback_url: { events: ['Made URL', 'Got'], about: ({ name }) => `for the signal ${summary(name)}` },
  ask: { events: ['Asked', 'Answered'], waits: true, about: ({ question }) => summary(question) },
  start: { events: ['Delegated', 'Started'] },
  result: {
    events: ['Waited', 'Returned'],
    waits: true,
    about: ({ id }) => `for the child ${shortId(summary(id))}`,
  },
};

const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(' · ');

/** A journal's entry in a few words. */
export function describeEntry(entry: Entry): Description {
  const { uses, step } = entry.detail;
  if (!uses?.startsWith(MEMBER_PREFIX)) return { ...describeAny(entry), call: uses ?? step };
  const name = uses.slice(MEMBER_PREFIX.length);
  const member = MEMBERS[name.replace(/^session\./, 'state.')];
  const isOwn = member && (entry.type === 'CALL' || entry.type === 'RESULT');
  const call = `pawl.${name.replace(/\.swap$/, '.update')}`;
  return { ...(isOwn ? describeMember(entry, member) : describeAny(entry)), call };
}

function describeMember(
  { type, detail, body }: Entry,
  { events, waits, about = summary }: Member,
): Description {
  const { error, decidedBy } = detail;
  if (type === 'CALL') {
    const args = parseArguments(body);
    return { event: events[0], tone: waits && 'busy', about: args ? about(args) : body };
  }
  if (error)
    return {
      event: error.code === 'WAIT_TIMEOUT' ? 'Timed out' : 'Failed',
      tone: 'bad',
      about: error.message,
    };
  return {
    event: events[1],
    tone: 'good',
    about: joined(decidedBy && `by ${decidedBy}`, body !== 'null' && body),
  };
}

/** A large body comes cut short, and is then no JSON. */
function parseArguments(body: string): Record<string, unknown> | null {
  try {
    return JSON.parse(body) as Record<string, unknown>;
  } catch {
    return null;
  }
}

function describeAny({ type, detail, body }: Entry): Description {
  const { line, blob, status, error, remedy, decidedBy, comment, durationMs, costUsd } = detail;
  switch (type) {
    case 'CALL':
      return { event: 'Called', about: joined(line, body) };
    case 'STEP':
      return { event: 'Step', tone: 'good', about: body };
    case 'APPROVAL':
      return { event: 'Asked', tone: 'busy', about: joined(line, body) };
    case 'DENIAL':
      return {
        event: 'Denied',
        tone: 'bad',
        about: joined(error?.message, remedy && 'Open it to see what would allow it.'),
      };
    case 'DECISION':
      return {
        event: sentence(`${status}`),
        tone: status === 'APPROVED' || status === 'EDITED' ? 'good' : 'bad',
        about: joined(decidedBy && `by ${decidedBy}`, comment),
      };
    case 'RESULT': {
      const failed = error !== undefined || Number(status) >= 400;
      const about = joined(
        status,
        duration(durationMs ?? null),
        costUsd && dollars(costUsd),
        error?.message ?? (blob ? `${count(blob.bytes)} bytes` : body),
      );
      return { event: failed ? 'Failed' : 'Answered', tone: failed ? 'bad' : 'good', about };
    }
  }
}
