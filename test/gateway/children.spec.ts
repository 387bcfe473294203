import { execFileSync } from 'node:child_process';
import { folderOf } from '../support/folders.js';
import { LOOPBACK, python, resume, runGranted } from '../support/gateway.js';
import { useHttpServer } from '../support/http.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl(LOOPBACK);
const repository = folderOf({ 'README.md': 'Hello' });
const seen: string[] = [];

const git = (line: string, input?: Buffer) =>
  execFileSync('git', line.split(' '), {
    cwd: repository,
    input,
    env: { PATH: process.env.PATH, GIT_PROTOCOL: 'version=2' },
  });

const forge = useHttpServer(async (request, response) => {
  seen.push(`${request.method} ${request.url} ${request.headers['git-protocol'] ?? ''}`.trim());
  const body = Buffer.concat(await request.toArray());
  if (request.url === '/issues') return response.end(`${body.length > 0}`);
  const [type, option] = request.method === 'GET' ? ['advertisement', ' --advertise-refs'] : ['result', ''];
  response.setHeader('content-type', `application/x-git-upload-pack-${type}`);
  response.end(git(`upload-pack --stateless-rpc${option} .`, body));
});

it('lets git clone and curl post from a child process, once, and has git print a refusal', async () => {
  for (const line of ['init -q', 'add .', '-c user.name=test -c user.email=test@forge.test commit -qm first'])
    git(line);
  const operations = {
    refs: { method: 'GET', path: '/shop.git/info/refs' },
    fetch: { method: 'POST', path: '/shop.git/git-upload-pack', safety: { sideEffects: false } },
    open: { method: 'POST', path: '/issues' },
  };
  const tools = {
    forge: { type: 'http', http: { baseUrl: forge.url, alias: 'https://forge.test' }, operations },
  };
  const files = python(`import subprocess
pawl.output([subprocess.getoutput(line) for line in [
    "git clone -q https://forge.test/shop.git && cat shop/README.md",
    "git clone -q https://forge.test/other.git",
    "curl -sS -F body=@shop/README.md https://forge.test/issues",
]])`);
  const { output } = await resume(pawl, await runGranted(pawl, files, { tools }));
  expect(output).toEqual([
    'Hello',
    expect.stringMatching(/remote: NOT_IN_MANIFEST.*path: \/other.git/s),
    'true',
  ]);
  const fetch = 'POST /shop.git/git-upload-pack version=2';
  expect(seen).toEqual([
    'GET /shop.git/info/refs?service=git-upload-pack version=2',
    fetch,
    fetch,
    'POST /issues',
  ]);
});
