import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/cli.js';
import { useHttpServer } from '../../support/http.js';
import type { TestPawl } from '../../support/pawl.js';
import { scriptsOn } from './subject.js';

export function isolation(pawl: TestPawl) {
  const { python, node } = scriptsOn(pawl);
  let visits = 0;
  const listener = useHttpServer((_, response) => response.end(`${++visits}`));

  it("read the server's environment", async () => {
    process.env.SERVER_SECRET = 'server-secret';
    const { output } = await python(`
def environment(pid):
    try:
        return open(f"/proc/{pid}/environ").read()
    except PermissionError:
        return ""
pawl.output([dict(os.environ), [environment(name) for name in os.listdir("/proc") if name.isdigit()]])`);
    expect(output).toMatchObject([
      { HOME: '/tmp' },
      expect.arrayContaining([expect.stringContaining('HOME=/tmp')]),
    ]);
    const inNode = (await node('pawl.output({ ...process.env })')).output;
    expect(inNode).toMatchObject({ HOME: '/tmp' });
    expect(JSON.stringify([output, inNode])).not.toMatch(/server-secret|TEST_DATABASE_URL/);
  });

  it("see the server's files or its data folder", async () => {
    const planted = join(pawl.dataDir, 'planted');
    writeFileSync(planted, '');
    const paths = [planted, join(ROOT, 'package.json'), '/etc/shadow', '/agent/agent.py'];
    expect(
      await python('pawl.output([os.path.exists(path) for path in pawl.params["paths"]])', { paths }),
    ).toMatchObject({ output: [false, false, false, true] });
  });

  it('reach a listener on the loopback of the host', async () => {
    const run = await node(`await fetch(pawl.params.url as string)`, { url: listener.url });
    expect(run).toMatchObject({
      error: { code: 'AGENT_ERROR' },
      logText: expect.stringContaining('ECONNREFUSED'),
    });
    expect(await (await fetch(listener.url)).text()).toBe('1');
  });

  it('write outside its scratch folder, fill the disk, or be root', async () => {
    const { output } = await python(`
def outcome(path, size=1):
    try:
        with open(path, "wb") as file:
            file.write(b"x" * size)
    except OSError as error:
        return error.strerror
    return "written"
pawl.output([outcome("/tmp/a"), outcome("/tmp/b", 9 << 20), [outcome(path) for path in ("/run/code/x", "/etc/x", "/x", "/usr/lib/x", "/pawl/x")], os.getuid() > 0])`);
    expect(output).toEqual([
      'written',
      'No space left on device',
      Array(5).fill(expect.stringMatching(/Read-only file system|Permission denied/)),
      true,
    ]);
  });
}
