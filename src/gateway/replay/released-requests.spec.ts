import { projectOf } from '../../../test/support/project.js';
import { canonicalJson } from '../../platform/index.js';
import { hydrateProject } from '../../projects/index.js';
import { WaitingRoom } from '../attempt/waiting-room.js';
import { readToolRequest } from '../requests/read-request.js';
import { Spool } from '../tools/spool.js';
import { keyOf } from './call-key.js';
import { probeOf } from './probe.js';
import { Recording } from './recording.js';
import { asFirstReleased } from './released-message.js';
import { Replay } from './replay.js';

const tools = { api: { type: 'http', http: { baseUrl: 'https://api.test' } } };
const snapshot = hydrateProject(projectOf({ tools }) as Record<string, string>);
const TWICE = 'arguments.a is given twice, with different values.';

// Each would be let through now, so a resumed run that did not get its denial again would send what it never had.
it.each([
  ['an encoded slash', '/a%2Fb', Buffer.alloc(0), 'tool.api.POST /a%2Fb', { a: '1' }, null],
  ['a name given twice', '/x', Buffer.from('{"a": 2}'), 'tool.api.post.x', { a: 2 }, TWICE],
  ['a large upload', '/x', new Spool(), '/tools/api/x', {}, 'A call can send 16 MiB.'],
])("matches the first release's denial of %s", async (_, path, body, uses, args, fault) => {
  const key = keyOf(canonicalJson([null, uses, null, args, fault]));
  const takenWith = async (more: object) => {
    const entry: any = { type: 'DENIAL', detail: { call: 1, uses, key, error: { message: fault }, ...more } };
    const replay = new Replay(new Recording([entry]), new WaitingRoom(new AbortController().signal), 0);
    const request = await readToolRequest(snapshot, 'api', {
      method: 'POST',
      path,
      query: 'a=1',
      headers: {},
      body,
    });
    return replay.take(probeOf(request, {}))?.facts.call;
  };
  expect([await takenWith({}), await takenWith({ headers: {} })]).toEqual([1, undefined]);
});

it('knows a run of the first release, also once a later one has journaled the same call', () => {
  const entryOf = (type: string, more = {}): any => ({
    type,
    detail: { call: 1, uses: 'tool.api.post', ...more },
  });
  const later = { headers: {} };
  const journals = [
    [entryOf('APPROVAL')],
    [entryOf('APPROVAL'), entryOf('CALL', later)],
    [entryOf('APPROVAL', later)],
    [],
  ];
  expect(journals.map((entries) => new Recording(entries).isOfFirstRelease)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

it("leaves nothing in such a run's request that the release took and that would now be refused", async () => {
  const message = asFirstReleased({
    method: 'POST',
    path: '/refunds',
    query: '',
    headers: {
      'if-match': '1',
      'x-client': 'desk',
      'idempotency-key': 'own',
      'content-type': 'application/x-www-form-urlencoded',
    },
    body: Buffer.from('{"link": "/?a=1"}'),
  });
  const { headers, written } = await readToolRequest(snapshot, 'api', message);
  expect([headers, written?.doubt]).toEqual([
    { 'if-match': '1', 'content-type': 'application/json' },
    undefined,
  ]);
});
