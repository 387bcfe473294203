import { execFileSync, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { folderOf } from '../folders.js';

/** What a template holds at the same place as this machine does. */
const SYSTEM = ['/usr', '/etc/alternatives', '/etc/ld.so.cache', '/etc/mime.types', '/etc/services'];
/** The Node.js of the tests may lie outside /usr. */
const NODE = dirname(realpathSync(process.execPath));
const PATH = `/usr/bin:/bin:/usr/sbin:${NODE}`;

export type ProcessEvent = { data: { stdout?: string; stderr?: string } } | { end: object };

/** As with envd, whatever it prints while nobody listens is gone. */
export class BoxProcess extends EventEmitter<{ event: [ProcessEvent] }> {
  constructor(readonly child: ChildProcessWithoutNullStreams) {
    super();
    this.setMaxListeners(0);
    child.stdin.on('error', () => undefined);
    for (const name of ['stdout', 'stderr'] as const)
      child[name].on('data', (chunk) => this.emit('event', { data: { [name]: chunk.toString('base64') } }));
    child.on('close', (code, signal) => {
      const status = signal ? `signal: ${signal}` : `exit status ${code}`;
      const end = { exitCode: code ?? -1, exited: !signal, status, ...(code !== 0 && { error: status }) };
      this.emit('event', { end });
    });
  }
}

/** The disk of a template that has been given nothing. */
export function blankDisk() {
  const disk = folderOf({ 'etc/passwd': 'root:x:0:0::/root:/bin/bash\n', 'etc/group': 'root:x:0:\n' });
  chmodSync(disk, 0o755);
  for (const name of ['root', 'tmp', 'run', 'var']) mkdirSync(join(disk, name));
  for (const name of ['bin', 'sbin', 'lib', 'lib64']) symlinkSync(`usr/${name}`, join(disk, name));
  return disk;
}

export function copyOf(disk: string) {
  const copy = folderOf();
  execFileSync('cp', ['-a', `${disk}/.`, copy]);
  return copy;
}

/** In place of a virtual machine: a disk, processes and a loopback of its own, and no other network. It needs root. */
export class Box {
  readonly id = `i${randomBytes(10).toString('hex')}`;
  readonly token = randomBytes(16).toString('hex');
  readonly startedAt = new Date();
  readonly processes = new Map<number, BoxProcess>();
  readonly disk: string;
  readonly ended: Promise<unknown>;
  endAt = new Date();
  isLive = true;
  private readonly init: Promise<number>;
  private timer?: NodeJS.Timeout;

  constructor(
    source: string,
    readonly request: { templateID: string; allow_internet_access?: boolean; [key: string]: any },
    /** Programs that its template lacks. */
    lacking: string[],
  ) {
    this.disk = copyOf(source);
    const shown = [...SYSTEM, dirname(NODE)].filter((path) => existsSync(path));
    const holder = spawn(
      'bwrap',
      [
        ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--die-with-parent'],
        ...['--bind', this.disk, '/', '--proc', '/proc', '--dev', '/dev', '--info-fd', '3'],
        ...shown.flatMap((path) => ['--ro-bind', path, path]),
        ...lacking.flatMap((name) => ['--ro-bind', '/dev/null', realpathSync(`/usr/bin/${name}`)]),
        ...['sh', '-c', 'echo; exec sleep infinity'],
      ],
      { stdio: ['ignore', 'pipe', 'inherit', 'pipe'], env: { PATH } },
    );
    let described = '';
    const info = holder.stdio[3]!.on('data', (chunk) => (described += chunk));
    this.init = Promise.all([once(info, 'end'), once(holder.stdout!, 'data')]).then(
      () => JSON.parse(described)['child-pid'],
    );
    this.ended = once(holder, 'exit').then(() => rm(this.disk, { recursive: true, force: true }));
  }

  /** Starts a program in it, as root. */
  async spawn(words: string[], variables: Record<string, string> = {}) {
    const entering = ['--target', `${await this.init}`, '--mount', '--pid', '--net', '--ipc', '--uts'];
    const env = { PATH, HOME: '/root', USER: 'root', ...variables };
    return spawn('nsenter', [...entering, ...words], { env });
  }

  endIn(ms: number) {
    clearTimeout(this.timer);
    this.endAt = new Date(Date.now() + ms);
    this.timer = setTimeout(() => void this.kill(), ms);
  }

  async kill() {
    const wasLive = this.isLive;
    this.isLive = false;
    clearTimeout(this.timer);
    if (wasLive) process.kill(await this.init, 'SIGKILL');
    await this.ended;
  }
}
