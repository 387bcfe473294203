import { execFileSync } from 'node:child_process';
import { constants } from 'node:os';
import { seccompFilter } from './seccomp.js';

const EPERM = `ptrace process_vm_readv process_vm_writev kcmp pidfd_getfd bpf perf_event_open userfaultfd syslog
  fanotify_init add_key request_key keyctl init_module finit_module delete_module kexec_load kexec_file_load reboot swapon
  swapoff acct quotactl quotactl_fd open_by_handle_at pivot_root chroot umount2 unshare setns mount`;
const ENOSYS = `clone3 io_uring_setup io_uring_enter io_uring_register open_tree move_mount fsopen fsconfig fsmount fspick
  mount_setattr open_tree_attr memfd_create memfd_secret shmget msgget semget`;
/** Calls from 424 on have one number everywhere. This one is newer than some releases of libseccomp. */
const OPEN_TREE_ATTR = 467;

/** The name of each call by its number, as libseccomp knows them. */
function namesOn(audit: number): (string | null)[] {
  const script = `import ctypes, json
resolve = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_num_arch
resolve.restype = ctypes.c_char_p
print(json.dumps([(resolve(ctypes.c_uint32(${audit}), n) or b"").decode() for n in range(512)]))`;
  const names = JSON.parse(execFileSync('python3', ['-c', script], { encoding: 'utf8' }));
  names[OPEN_TREE_ATTR] ||= 'open_tree_attr';
  return names;
}

/** Runs classic BPF as the kernel would, on a call's number, architecture and first argument. */
function verdictOf(program: Buffer, call: number, audit: number, argument: number) {
  const data: Record<number, number> = { 0: call, 4: audit, 16: argument };
  for (let at = 0, held = 0; ; at += 8) {
    const [code, operand] = [program.readUInt16LE(at), program.readUInt32LE(at + 4)];
    if (code === 0x06) {
      if (operand === 0x7fff0000) return 'allowed';
      return Object.entries(constants.errno).find(([, errno]) => operand === 0x50000 + errno)![0];
    }
    if (code === 0x20) held = data[operand]!;
    else {
      const passes = { 0x15: held === operand, 0x35: held >= operand, 0x45: (held & operand) !== 0 }[code];
      expect(passes).toBeDefined();
      at += 8 * program[at + (passes ? 2 : 3)]!;
    }
  }
}

describe.each([
  ['x64', 0xc000003e, 0x40000003],
  ['arm64', 0xc00000b7, 0x40000028],
])('the filter for %s', (arch, audit, audit32) => {
  const names = namesOn(audit);
  let program: Buffer;
  const verdictOn = (name: string, argument: number) =>
    verdictOf(program, names.indexOf(name), audit, argument);

  beforeAll(() => {
    const real = Object.getOwnPropertyDescriptor(process, 'arch')!;
    Object.defineProperty(process, 'arch', { ...real, value: arch });
    program = seccompFilter('kernel', 'namespaces');
    Object.defineProperty(process, 'arch', real);
  });

  it('refuses the calls that it names, and no other', () => {
    const getting = (verdict: string) =>
      names.filter((_, call) => verdictOf(program, call, audit, 1) === verdict);
    expect(getting('EPERM').sort()).toEqual(EPERM.split(/\s+/).sort());
    expect(getting('ENOSYS').sort()).toEqual(ENOSYS.split(/\s+/).sort());
    expect(getting('allowed')).toHaveLength(
      names.length - getting('EPERM').length - getting('ENOSYS').length,
    );
  });

  it('allows threads and the usual sockets, but no new namespace, no vsock and no 32-bit call', () => {
    const [THREAD, NEW_USER, NEW_NET, INET, VSOCK] = [0x3d0f00, 0x10000000, 0x40000000, 2, 40];
    expect([THREAD, NEW_USER, NEW_NET].map((flags) => verdictOn('clone', flags))).toEqual([
      'allowed',
      'EPERM',
      'EPERM',
    ]);
    expect([INET, VSOCK].map((family) => verdictOn('socket', family))).toEqual(['allowed', 'EAFNOSUPPORT']);
    expect(verdictOf(program, 3, audit32, 0)).toBe('ENOSYS');
  });
});
