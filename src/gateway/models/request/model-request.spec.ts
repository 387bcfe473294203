import { canonicalJson } from '../../../platform/index.js';
import { keyOf } from '../../replay/call-key.js';
import { probeOf } from '../../replay/probe.js';
import { readModelRequest } from './model-request.js';

const BODY = '{"model": "m", "seed": 9007199254740993}';

function probe({ body = BODY, ...more }: any = {}) {
  const message = {
    method: 'POST',
    path: '/responses',
    query: '',
    headers: {},
    body: Buffer.from(body),
    ...more,
  };
  return probeOf(readModelRequest(message), {});
}

it.each([
  { query: 'api-version=1' },
  { providers: ['other'] },
  { path: '/openai/responses' },
  { body: BODY.replace('3}', '2}') },
])('takes a request with %j for another one', (change) => {
  expect(probe(change).facts.key).not.toBe(probe().facts.key);
});

it('knows an upload by its parts, and not by its boundary', () => {
  const keyWith = (boundary: string, sound: string) =>
    probe({
      path: '/audio/transcriptions',
      headers: { 'content-type': `multipart/form-data; boundary=${boundary}` },
      body: `--${boundary}\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n${sound}\r\n--${boundary}--\r\n`,
    }).facts.key;
  expect(keyWith('one', 'la')).toBe(keyWith('two', 'la'));
  expect(keyWith('one', 'la')).not.toBe(keyWith('one', 'lo'));
});

it.each([
  [{ path: '/v1/messages', query: 'beta=true' }, ['model.m', 'messages', JSON.parse(BODY), null]],
  [
    { method: 'GET', path: '/models', body: '' },
    ['model', 'models by GET', {}, 'The arguments must be a JSON object.'],
  ],
])('still has the key that the first release gave %j', (change, identity) => {
  expect(probe(change).releasedKeys!()).toEqual([keyOf(canonicalJson([null, ...identity]))]);
});

it.each([
  { query: '%24httpMethod=DELETE' },
  { query: '$httpHeaders=x-goog-user-project:other' },
  { query: 'model=dear' },
  { headers: { 'content-encoding': 'deflate' } },
])('finds fault with %j', (change) => {
  const message = {
    method: 'POST',
    path: '/responses',
    query: '',
    headers: {},
    body: Buffer.from(BODY),
    ...change,
  };
  expect(readModelRequest(message).fault).toBeDefined();
});

it("knows a model loop's turn by what the first release sent, too", () => {
  const turn = (args: any, releasedArgs?: any) =>
    probeOf({ kind: 'model', endpoint: 'messages', args, releasedArgs }, { step: 'ask' });
  expect(turn({ _top: 1 }, { $top: 1 }).releasedKeys!()).toEqual([turn({ $top: 1 }).facts.key]);
});
