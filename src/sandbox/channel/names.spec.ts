import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { Listeners } from '../bubblewrap/listeners.js';
import { ANY_HOST, answerQuery } from './names.js';

it('gives any name one IPv4 address, and no other record', async () => {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  await once(socket, 'listening');
  const listeners = new Listeners(1);
  listeners.add(socket);
  onTestFinished(() => listeners.close());
  const resolver = new Resolver();
  resolver.setServers([`127.0.0.1:${socket.address().port}`]);
  expect(await resolver.resolve4('Api.vendor.test')).toEqual([ANY_HOST]);
  await expect(resolver.resolve6('api.vendor.test')).rejects.toMatchObject({ code: 'ENODATA' });
});

it('answers neither a query that is cut short nor an answer', () => {
  const query = Buffer.from('000101000001000000000000016104746573740000010001', 'hex');
  for (let length = 0; length < query.length; length++)
    expect(answerQuery(query.subarray(0, length))).toBeNull();
  expect(answerQuery(answerQuery(query)!)).toBeNull();
});
