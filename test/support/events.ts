import type { Client } from './client.js';

const STREAM =
  'subscription ($id: ID!, $after: Int) { runEvents(id: $id, after: $after) { position value replacesFrom } }';

/** Connects, reads so many of a run's events or up to its end, and hangs up. */
export async function readEvents(client: Client, id: string, after = 0, count = Infinity) {
  const events = [];
  for await (const event of client.subscribe(STREAM, { id, after })) if (events.push(event) === count) break;
  return events;
}
