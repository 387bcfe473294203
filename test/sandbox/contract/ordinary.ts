import type { Files } from '../../support/folders.js';
import { granted, sendJson, shopAt, useRecordingServer } from '../../support/gateway.js';
import type { usePackageIndex } from '../../support/package-index.js';
import type { TestPawl } from '../../support/pawl.js';

const VENDOR = 'https://api.vendor.test/orders/1';

export function ordinary(pawl: TestPawl, index: ReturnType<typeof usePackageIndex>) {
  const shop = useRecordingServer((_, response) => sendJson(response, 'noted'));
  beforeAll(() => {
    index.wheel('lib', '1.0.0', {
      files: {
        'lib/cli.py': `import urllib.request\ndef main(): print(urllib.request.urlopen("${VENDOR}").read().decode())`,
        'lib-1.0.0.dist-info/entry_points.txt': '[console_scripts]\nlib-server = lib.cli:main\n',
      },
    });
    const cli = `#!/usr/bin/env node\nconsole.log(await (await fetch('${VENDOR}')).text(), ...process.argv.slice(2));`;
    index.tarball('lib', '1.0.0', { main: 'index.js', bin: { 'lib-server': 'cli.js' } }, { 'cli.js': cli });
  });

  const deploy = (files: Files) =>
    granted(pawl, files as Record<string, string>, {
      tools: { shop: shopAt('', { http: { baseUrl: shop.url, alias: 'https://api.vendor.test' } }) },
    });
  const succeeded = async (running: Promise<any>) => {
    const run = await running;
    expect(run.error, run.logText).toBeNull();
    return run;
  };
  const run = async (files: Files, params?: object) => succeeded((await deploy(files)).run(params));

  it('with a user, a host, devices, tables and tools', async () => {
    const { output, logText } = await run({
      'agent.py': `
import getpass, grp, http.server, locale, logging, mimetypes, os, pathlib, pwd, socket, subprocess, sys, tempfile, threading
import datetime, urllib.request, zoneinfo, pawl
logging.basicConfig(filename="/dev/stdout", level=logging.INFO, format="%(message)s")
logging.info("started")
subprocess.run("echo again > /dev/stderr", shell=True, check=True)
server = http.server.HTTPServer(("localhost", 80), http.server.SimpleHTTPRequestHandler)
server.RequestHandlerClass.log_message = lambda *_: None
threading.Thread(target=server.serve_forever, daemon=True).start()
shell = lambda line: subprocess.check_output(["bash", "-ec", line], text=True).strip()
pawl.output({
    "user": [getpass.getuser(), pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name, shell("whoami")],
    "home": [str(pathlib.Path.home()), pwd.getpwuid(os.getuid()).pw_dir, tempfile.gettempdir(), os.access("/var/tmp", os.W_OK)],
    "hosts": [socket.gethostbyname("localhost"), socket.getfqdn(), len(socket.getaddrinfo("a.test", 80, socket.AF_INET, socket.SOCK_STREAM, 0, socket.AI_ADDRCONFIG))],
    "served": urllib.request.urlopen("http://localhost/data.txt").read().decode(),
    "time": [datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris")).isoformat(), shell("date +%Z")],
    "text": [locale.setlocale(locale.LC_ALL, ""), mimetypes.guess_type("a.csv")[0]],
    "tools": shell("cat <(echo a b) | awk '{print $2}'; which sed; git init -q .; git status --short data.txt"),
    "python": shell("python -c 'import sys; print(sys.version)'") == sys.version,
})`,
      'data.txt': 'data',
    });
    expect(logText).toBe('started\nagain\n');
    expect(output).toEqual({
      user: ['agent', 'agent', 'agent', 'agent'],
      home: ['/tmp', '/tmp', '/tmp', true],
      hosts: ['127.0.0.1', 'pawl', 1],
      served: 'data',
      time: ['2024-07-01T00:00:00+02:00', 'UTC'],
      text: ['C.UTF-8', 'text/csv'],
      tools: 'b\n/usr/bin/sed\n?? data.txt',
      python: true,
    });
  });

  it('whose working folder is private to each run, and bounded', async () => {
    const agent = await deploy({
      'agent.py': `
import os, sqlite3, pawl
found = sorted(name for name in os.listdir() if not name.startswith("__"))
with sqlite3.connect("data/shop.db") as database:
    database.execute("create table if not exists visits (n)")
    database.execute("insert into visits values (1)")
visits = database.execute("select count(*) from visits").fetchone()[0]
os.rename("data", "old")
with open("solution.py", "w") as file:
    file.write("ANSWER = 2")
import solution
try:
    with open("out.csv", "wb") as file:
        file.write(b"x" * (9 << 20))
except OSError as error:
    pawl.output([found, visits, solution.ANSWER, error.strerror])`,
      'data/shop.db': '',
      'solution.py': 'ANSWER = 1',
    });
    for (const _ of [1, 2])
      expect((await succeeded(agent.run())).output).toEqual([
        ['agent.py', 'data', 'solution.py'],
        1,
        2,
        'No space left on device',
      ]);
  });

  it("where Python's children have the agent's modules, its packages, their commands and the SDK", async () => {
    await pawl.must('packageAllow', { runtime: 'PYTHON', specs: ['lib'] });
    const files = {
      'requirements.txt': 'lib',
      'helper.py': `import lib, pawl
def work(n): return [n * n, lib.VERSION, pawl.params, pawl.step("note", lambda: pawl.call("tool.shop.note", {}))]`,
      'agent.py': `
import multiprocessing, os, subprocess, sys, helper, pawl
def start(*command):
    done = subprocess.run(command, env={"PATH": os.environ["PATH"]}, cwd="/tmp", capture_output=True, text=True)
    return (done.stdout or done.stderr).splitlines()[-1]
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pawl.output([pool.map_async(helper.work, [3]).get(30), start("lib-server"),
            start(sys.executable, "-c", "import helper; print(helper.pawl.params)"), start("python", "-c", "import pawl; pawl.output(1)")])`,
    };
    expect((await run(files, { a: 1 })).output).toEqual([
      [[9, '1.0.0', { a: 1 }, 'noted']],
      '"noted"',
      "{'a': 1}",
      expect.stringContaining("Only the agent's first process can set its output"),
    ]);
  });

  it("and so have Node's", async () => {
    await pawl.must('packageAllow', { runtime: 'NODE', specs: ['lib'] });
    const files = {
      'package.json': '{"dependencies":{"lib":"1"}}',
      'helper.mjs': `
import { parentPort } from 'node:worker_threads';
import { version } from 'lib';
import { call, params } from 'pawl/agent';
const found = [version, params, await call('tool.shop.note')];
parentPort ? parentPort.postMessage(found) : console.log(JSON.stringify(found));`,
      'agent.ts': `
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { Worker } from 'node:worker_threads';
import { output } from 'pawl/agent';
const start = (command, ...args) => execFileSync(command, args, { env: { PATH: process.env.PATH } }).toString().trim();
appendFileSync('/dev/stdout', 'started');
appendFileSync('data/notes.txt', 'b');
output([userInfo().username, readFileSync('data/notes.txt', 'utf8'), (await once(new Worker('./helper.mjs'), 'message'))[0],
  JSON.parse(start('node', 'helper.mjs')), start('lib-server'), start('npx', '-y', 'lib@1', 'stdio'), start(process.execPath, 'node_modules/lib/cli.js')]);`,
      'data/notes.txt': 'a',
    };
    const found = ['1.0.0', { a: 1 }, 'noted'];
    expect(await run(files, { a: 1 })).toMatchObject({
      output: ['agent', 'ab', found, found, '"noted"', '"noted" stdio', '"noted"'],
      logText: 'started',
    });
  });
}
