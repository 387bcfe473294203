import type { Socket } from 'node:net';
import pg from 'pg';
import { HttpError } from '../../platform/http/index.js';
import { messageOf, unlessAborted } from '../../platform/index.js';
import { readDatabaseUrl, type PostgresSettings } from '../../projects/index.js';
import type { Exchange } from '../exchange.js';

const AS_TEXT = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig;

/** Connects under the rule on private addresses. The connection ends when the exchange's signal fires. */
export async function connect(
  { url, password, ca }: PostgresSettings,
  { http, credentials, signal }: Exchange,
): Promise<pg.Client> {
  const address = readDatabaseUrl(url);
  if ('problem' in address) throw new HttpError('UNREACHABLE', address.problem);
  const { sslMode, ...place } = address;
  const secret = password ? credentials.text(password) : '';
  try {
    const socket = await unlessAborted(signal, http.dial(place.host, place.port, signal));
    // What is left out here, the driver takes from the variables and files that are meant for Pawl's own database.
    const client = new pg.Client({
      ...place,
      password: () => secret,
      ssl: sslMode !== 'disable' && { ca, rejectUnauthorized: sslMode === 'verify-full' || ca !== undefined },
      sslnegotiation: 'postgres',
      options: process.env.PGOPTIONS && ' ',
      application_name: 'pawl tool',
      types: AS_TEXT,
      stream: () => asUnconnected(socket),
    });
    // The statement that is under way meets the failure, and reports it.
    await client.on('error', () => undefined).connect();
    return client;
  } catch (error) {
    if (error instanceof HttpError && !error.mayHaveArrived) throw error;
    const cause = messageOf(signal.aborted ? signal.reason : error).replace(/\.$/, '');
    throw new HttpError(
      'UNREACHABLE',
      `Cannot connect to ${place.host}:${place.port}: ${cause}.${adviceOn(cause)}`,
    );
  }
}

/** The driver asks its stream to connect, and waits to hear that it has. */
function asUnconnected(socket: Socket): Socket {
  return Object.assign(socket, {
    connect(): Socket {
      process.nextTick(() => socket.emit('connect'));
      return socket;
    },
  });
}

function adviceOn(cause: string): string {
  if (cause.includes('support SSL'))
    return " To do without encryption, end the tool's URL with ?sslmode=disable.";
  return /self-signed|unable to (get|verify)/.test(cause)
    ? " Give its authority's certificate as the tool's postgres.ca."
    : '';
}
