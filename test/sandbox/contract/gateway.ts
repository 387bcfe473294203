import { createServer } from 'node:http';
import { GuestServer } from '../../../src/gateway/guest/guest-server.js';
import { GuestTls } from '../../../src/gateway/guest/guest-tls.js';
import {
  GATED_RUN,
  granted,
  journalOf,
  node,
  python,
  resume,
  shopAt,
  useRecordingServer,
} from '../../support/gateway.js';
import type { TestPawl } from '../../support/pawl.js';

/** Puts a server in the gateway's place that says how each request came. */
function answerWithArrival() {
  const server = createServer(({ socket }: any, response) =>
    response.end(`${socket.servername || (socket.encrypted ? 'tls' : 'plain')} ${socket.localPort}`),
  );
  const tls = new GuestTls((socket) => server.emit('connection', socket));
  vi.spyOn(GuestServer.prototype, 'accept').mockImplementation((socket) => tls.accept(socket));
}

export function gateway(pawl: TestPawl) {
  const shop = useRecordingServer();
  const tools = { crm: shopAt('https://crm.test:8443'), dev: shopAt('http://localhost:8080') };
  const run = async (files: Record<string, string>) => {
    answerWithArrival();
    const { output, error, logText } = await (await granted(pawl, files, { tools })).run();
    expect(error, logText).toBeNull();
    return output;
  };
  const URLS = {
    'https://api.vendor.test/whoami': 'api.vendor.test 443',
    'http://api.vendor.test/whoami': 'plain 80',
    'https://crm.test:8443/whoami': 'crm.test 8443',
    'http://localhost:8080/whoami': 'plain 8080',
    'https://127.0.0.1:8080/whoami': 'tls 8080',
  };
  const SEEN = 'api.vendor.test 443';

  it('Python and its children reach the gateway by any name', async () => {
    const code = `
import asyncio, ssl, subprocess, socket
URL = "https://api.vendor.test/whoami"
get = lambda url=URL, **more: urllib.request.urlopen(url, **more).read().decode()
strict = ssl.create_default_context()
strict.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
own_list = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
own_list.load_verify_locations(capath="/tmp")
async def over_memory():
    reader, writer = await asyncio.open_connection("api.vendor.test", 443, ssl=True)
    writer.write(b"GET /whoami HTTP/1.0\\r\\n\\r\\n")
    return (await reader.read()).decode().split("\\r\\n")[-1]
curl = subprocess.check_output(["curl", "-sS", URL], env={"PATH": os.environ["PATH"]}, text=True)
git = subprocess.run(["git", "ls-remote", URL], env={"PATH": os.environ["PATH"], "GIT_TRACE_CURL": "1"}, capture_output=True, text=True)
pawl.output([{url: get(url) for url in ${JSON.stringify(Object.keys(URLS))}}, get(context=strict), get(context=own_list), asyncio.run(over_memory()), curl, "200 OK" in git.stderr])`;
    expect(await run(python(code))).toEqual([URLS, SEEN, SEEN, SEEN, SEEN, true]);
  });

  it('Node and its children do', async () => {
    const code = `
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { rootCertificates } from 'node:tls';
import { Worker } from 'node:worker_threads';
const url = 'https://api.vendor.test/whoami';
const get = async (options) => text((await once(https.get(url, options), 'response'))[0]);
const fetched = {};
for (const each of ${JSON.stringify(Object.keys(URLS))}) fetched[each] = await (await fetch(each)).text();
const script = (tell) => \`fetch('\${url}').then((answer) => answer.text()).then((text) => \${tell}(text))\`;
const worker = new Worker(script("require('worker_threads').parentPort.postMessage"), { eval: true, env: { ...process.env }, execArgv: process.execArgv });
pawl.output([fetched, (await once(worker, 'message'))[0], await get({}), await get({ agent: new https.Agent({ ca: rootCertificates[0] }) }),
  execFileSync(process.execPath, ['-e', script('process.stdout.write')]).toString()]);`;
    expect(await run(node(code))).toEqual([URLS, SEEN, SEEN, SEEN, SEEN]);
  });

  it('no other address or port is open, and the authority has no key there', async () => {
    const code = `
import errno, socket, subprocess
reach = lambda *address: errno.errorcode[socket.socket().connect_ex(address)]
own = socket.create_server(("127.0.0.1", 8443))
keys = subprocess.run("grep -rls 'PRIVATE KE[Y]' /etc/ssl /etc/pki /run /pawl /proc/self/environ", shell=True, capture_output=True, text=True).stdout
pawl.output([reach("api.vendor.test", 22), reach("localhost", 443), [name for _, name in socket.if_nameindex()], keys])`;
    expect(await run(python(code))).toEqual(['ECONNREFUSED', 'ECONNREFUSED', ['lo'], '']);
  });

  it.each([
    [
      'Python',
      python(`
import uuid
from concurrent.futures import ThreadPoolExecutor
post = lambda path, args: fetch("https://api.vendor.test" + path, args, headers={"content-type": "application/json"})
with ThreadPoolExecutor() as pool:
    notes = list(pool.map(lambda _: post("/notes", {"id": [str(uuid.uuid4()) for _ in range(100)], "at": [time.time() for _ in range(100)]}), range(2)))
post("/refunds", {"amount": 1})
pawl.output(len(notes))`),
    ],
    [
      'Node',
      node(`
import { once } from 'node:events';
import https from 'node:https';
import { json } from 'node:stream/consumers';
const post = async (path, args) =>
  json((await once(https.request('https://api.vendor.test' + path, { method: 'POST', headers: { 'content-type': 'application/json' } }).end(JSON.stringify(args)), 'response'))[0]);
const many = (make) => Array.from({ length: 100 }, make);
const notes = await Promise.all([1, 2].map(() => post('/notes', { id: many(() => crypto.randomUUID()), at: many(() => performance.now()) })));
await post('/refunds', { amount: 1 });
pawl.output(notes.length);`),
    ],
  ])('%s resumes exactly over TLS, and names the strand of each request', async (_, files) => {
    const agent = await granted(pawl, files, {
      tools: { shop: shopAt('', { http: { baseUrl: shop.url, alias: 'https://api.vendor.test' } }) },
    });
    const ended = await resume(pawl, await agent.run({}, GATED_RUN));
    expect(ended).toMatchObject({ status: 'SUCCEEDED', output: 2 });
    expect(shop.lines()).toEqual(['POST /notes', 'POST /notes', 'POST /refunds']);
    const strands = (await journalOf(pawl, ended.id)).flatMap(({ detail }) => detail?.strand ?? []);
    expect(new Set(strands).size).toBe(3);
  });
}
