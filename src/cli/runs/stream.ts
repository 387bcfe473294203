import { graphql } from '../graphql.js';
import { readPages } from '../pages.js';
import type { Session } from '../session.js';
import { readRun } from './run-record.js';
import { EVENT, keep, Transcript, type RunEvent } from './transcript.js';

const EVENTS = graphql(
  `query Events($id: ID!, $first: Int, $after: String) { run(id: $id) {
    events(first: $first, after: $after) { nodes { ...Event } pageInfo { hasNextPage endCursor } } } }`,
  [EVENT],
);
const NEW_EVENTS = graphql(
  `subscription NewEvents($id: ID!, $after: Int) { runEvents(id: $id, after: $after) { ...Event } }`,
  [EVENT],
);

/** The stream from its start until the run ends, with nothing lost or repeated across a restart of the server. */
export async function* eventsOf(session: Session, id: string): AsyncGenerator<RunEvent> {
  let after = 0;
  for await (const event of session.api.subscribe(NEW_EVENTS, () => ({ id, after }))) {
    after = event.position;
    yield event;
  }
}

/** The values so far, without those that later ones have replaced. */
export async function showStream(session: Session, id: string): Promise<void> {
  const all = await readPages(async (range) => (await readRun(session, EVENTS, { id, ...range })).events);
  const standing = all.reduce(keep, []).map(({ position, value }) => ({ position, value }));
  let text = '';
  const transcript = new Transcript((more) => (text += more));
  for (const event of standing) transcript.event({ ...event, replacesFrom: null });
  session.answer(standing, text.replace(/\n$/, ''));
}

export async function followStream(session: Session, id: string): Promise<void> {
  let text = '';
  const transcript = new Transcript((more) => (text += more));
  for await (const event of eventsOf(session, id)) {
    transcript.event(event);
    session.stream(event, text);
    text = '';
  }
  transcript.endLine();
  if (text && !session.isJson) session.stream(null, text);
}
