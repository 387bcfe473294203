import { connect } from 'node:net';
import { checkSandbox, trySandbox } from '../../src/sandbox/index.js';
import { runPawl } from '../support/cli.js';
import { useE2b } from '../support/e2b/stand-in.js';
import { useHttpServer } from '../support/http.js';
import { usePawl } from '../support/pawl.js';

const e2b = useE2b();
const proxy = useHttpServer((_, response) => response.writeHead(405).end());
const pawl = usePawl(() => ({ variables: e2b.variables() }));

afterEach(() => expect(e2b.live.map(({ id }) => id)).toEqual([]));

describe('the doctor', () => {
  it('tries the account, and leaves nothing there', async () => {
    const snapshots = e2b.snapshots.size;
    expect(await trySandbox(e2b.variables())).toMatch(/has Python 3\..* work there\.$/);
    expect(e2b.snapshots.size).toBe(snapshots);
  });

  it("works as a command, and through the operator's proxy", async () => {
    const [mark, tunnels] = [e2b.received.length, new Set<number | undefined>()];
    proxy.server.on('connect', ({ headers }, socket) => {
      if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`) return void socket.destroy();
      const far = connect(Number(new URL(e2b.variables().E2B_API_URL).port), '127.0.0.1', () => {
        tunnels.add(far.localPort);
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
      });
      for (const each of [far, socket]) each.on('error', () => undefined);
      socket.pipe(far).pipe(socket);
    });
    const through = { HTTP_PROXY: proxy.url.replace('//', '//me:p%40ss@'), NO_PROXY: '' };
    const { stdout, code } = await runPawl(['doctor'], {
      env: { ...e2b.variables(), ...through, DATABASE_URL: pawl.database },
    });
    expect(stdout).toMatch(/ok +sandbox .* work there\.\nok +database .*\nok +runtimes /);
    expect(code).toBe(0);
    expect(e2b.received.slice(mark).filter(({ port }) => !tunnels.has(port))).toEqual([]);
  });

  it.each([
    [{ E2B_API_KEY: '' }, {}, 'Set E2B_API_KEY'],
    [{ E2B_API_KEY: 'e2b_another' }, {}, 'E2B refuses the key'],
    [{ PAWL_E2B_TEMPLATE: 'unbuilt' }, {}, 'no template "unbuilt"'],
    [{}, { lacking: ['bwrap', 'tar'] }, 'The template lacks bwrap tar.'],
    [{ PAWL_E2B_LEASE_SECONDS: '7200' }, {}, 'Timeout cannot be greater than 1 hours'],
  ])('says what is missing (%#)', async (variables, conduct, message) => {
    Object.assign(e2b.conduct, conduct);
    await expect(checkSandbox({ ...e2b.variables(), ...variables })).rejects.toThrow(message);
  });

  it('says that a template has too little memory', async () => {
    e2b.conduct.memoryMib = 256;
    await expect(trySandbox(e2b.variables())).rejects.toThrow('--memory-mb');
  });
});
