import { until } from '../support/until.js';
import { insistOnWarm, IS_WARM } from '../support/warm.js';
import { driverContract, scriptsOn } from './contract/index.js';

describe.each(['cold', 'warm'])('in a %s sandbox', (mode) => {
  const pawl = driverContract({
    variables: () => ({ ...(mode === 'cold' && { PAWL_WARM_MIB: '0' }) }),
    setUp: insistOnWarm,
  });
  const { python, node } = scriptsOn(pawl);

  it('an agent is process 2, with its params and nothing else open', async () => {
    const descriptors =
      '[n for n in range(1024) if os.path.exists(path := f"/proc/self/fd/{n}") and os.readlink(path) != "/dev/null"]';
    expect(
      await python(`pawl.output([${IS_WARM.python}, os.getpid(), pawl.params, sys.argv, ${descriptors}])`, {
        a: [1.5, 'é', null],
      }),
    ).toMatchObject({
      output: [mode === 'warm', 2, { a: [1.5, 'é', null] }, ['/agent/agent.py'], [1, 2, 3]],
    });
    expect(
      await node(`pawl.output([${IS_WARM.node}, process.pid, pawl.params, process.argv.length])`, { a: 1 }),
    ).toMatchObject({
      output: [mode === 'warm', 2, { a: 1 }, 2],
    });
  });

  describe('an agent cannot', () => {
    it("see or signal another run's files, sockets, terminals or processes, while it is alive or afterwards", async () => {
      const agent = await pawl.deployed({
        'agent.py': `
import os, pawl, signal, socket, time
pawl.output([os.listdir(folder) for folder in ("/tmp", "/dev/shm", "/dev/pts")] + [[name for name in os.listdir("/proc") if name.isdigit() and name != "1"]])
for folder in ("/tmp", "/dev/shm"):
    open(f"{folder}/mine", "w").close()
os.openpty()
port, name = socket.socket(), socket.socket(socket.AF_UNIX)
port.bind(("127.0.0.1", 8000))
name.bind("\\0mine")
os.kill(0, signal.SIGWINCH)
signal.signal(signal.SIGWINCH, lambda *_: os._exit(1))
print("written")
time.sleep(pawl.params["seconds"])`,
      });
      const alone = { output: [[], ['.pawl-launch.json'], ['ptmx'], ['2']] };
      const { run } = await agent.dispatch({ params: { seconds: 600 } });
      await until(async () => (await pawl.run(run.id)).logText);
      expect(await agent.run({ seconds: 0 })).toMatchObject(alone);
      await pawl.must('runCancel', { id: run.id });
      expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'CANCELLED' });
      expect(await agent.run({ seconds: 0 })).toMatchObject(alone);
    });

    it('kill its process 1, which reaps what it leaves behind', async () => {
      const { output } = await python(`
import contextlib, signal, time
for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
    with contextlib.suppress(PermissionError):
        os.kill(1, number)
if os.fork() == 0:
    os._exit(os.fork() and 0)
os.wait()
while len([name for name in os.listdir("/proc") if name.isdigit() and int(name) > 2]):
    time.sleep(0.01)
pawl.output("alive")`);
      expect(output).toBe('alive');
    });

    it('hold a capability, or write to the root', async () => {
      const { output } = await python(`
status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines() if ":\\t" in line)
capabilities = sum(int(status[name], 16) for name in ("CapEff", "CapPrm", "CapAmb"))
pawl.output([capabilities, status["NoNewPrivs"], [bool(os.statvfs(path).f_flag & os.ST_RDONLY) for path in ("/run/code", "/etc", "/", "/usr/lib", "/pawl")]])`);
      expect(output).toEqual([0, '1', Array(5).fill(true)]);
    });

    it('make a user namespace, trace a process, or hold memory that nothing counts', async () => {
      const { output } = await python(`
import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
outcome = lambda result: errno.errorcode[ctypes.get_errno()] if result == -1 else "allowed"
NEW_USER, TRACE_ME, IO_URING_SETUP, CLONE3 = 0x10000000, 0, 425, 435
stack = ctypes.create_string_buffer(1 << 16)
pawl.output([
    outcome(libc.unshare(NEW_USER)),
    outcome(libc.clone(libc._exit, ctypes.c_void_p(ctypes.addressof(stack) + len(stack)), NEW_USER, 0)),
    outcome(libc.ptrace(TRACE_ME, 0, 0, 0)),
    outcome(libc.syscall(CLONE3, 0, 0)),
    outcome(libc.syscall(IO_URING_SETUP, 0, 0)),
    outcome(libc.memfd_create(b"", 0)),
    outcome(libc.shmget(0, 4096, 0o600)),
])`);
      expect(output).toEqual(['EPERM', 'EPERM', 'EPERM', 'ENOSYS', 'ENOSYS', 'ENOSYS', 'ENOSYS']);
      expect(await node("require('node:child_process').execSync('unshare --user true')")).toMatchObject({
        logText: expect.stringContaining('Operation not permitted'),
      });
    });
  });
});
