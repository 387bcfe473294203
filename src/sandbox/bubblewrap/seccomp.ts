import { constants } from 'node:os';
import { SandboxUnavailableError } from '../sandbox.js';

/** Each system call's number on x86-64 and on arm64. */
type Calls = Record<string, [x64: number, arm64: number]>;

/** Parts of the kernel that no agent needs, and where its flaws are most often found. */
// prettier-ignore
const FORBIDDEN: Calls = {
  ptrace: [101, 117], process_vm_readv: [310, 270], process_vm_writev: [311, 271], kcmp: [312, 272], pidfd_getfd: [438, 438],
  bpf: [321, 280], perf_event_open: [298, 241], userfaultfd: [323, 282], syslog: [103, 116], fanotify_init: [300, 262],
  add_key: [248, 217], request_key: [249, 218], keyctl: [250, 219],
  init_module: [175, 105], finit_module: [313, 273], delete_module: [176, 106], kexec_load: [246, 104], kexec_file_load: [320, 294],
  reboot: [169, 142], swapon: [167, 224], swapoff: [168, 225], acct: [163, 89], quotactl: [179, 60], quotactl_fd: [443, 443],
  open_by_handle_at: [304, 265], pivot_root: [155, 41], chroot: [161, 51], umount2: [166, 39],
};

/** These answer as if the kernel were too old to have them, so that libraries fall back to something else. */
// prettier-ignore
const ABSENT: Calls = {
  // Its flags lie in memory, where a filter cannot read them.
  clone3: [435, 435],
  io_uring_setup: [425, 425], io_uring_enter: [426, 426], io_uring_register: [427, 427],
  open_tree: [428, 428], move_mount: [429, 429], fsopen: [430, 430], fsconfig: [431, 431], fsmount: [432, 432],
  fspick: [433, 433], mount_setattr: [442, 442], open_tree_attr: [467, 467],
  // These hold memory that belongs to no process and no capped folder.
  memfd_create: [319, 279], memfd_secret: [447, 447], shmget: [29, 194], msgget: [68, 186], semget: [64, 190],
};

const NAMESPACES: Calls = { unshare: [272, 97], setns: [308, 268], mount: [165, 40] };
const CLONE: Calls[string] = [56, 220];
const SOCKET: Calls[string] = [41, 198];
const NEW_NAMESPACE_FLAGS = 0x7e020000;
/** Unix, IPv4, IPv6 and netlink. Others, such as vsock, are not confined by a network namespace. */
const SOCKET_FAMILIES = [1, 2, 10, 16];

const ARCHITECTURES: Partial<Record<string, { column: 0 | 1; audit: number }>> = {
  x64: { column: 0, audit: 0xc000003e },
  arm64: { column: 1, audit: 0xc00000b7 },
};
const X32_CALLS = 0x40000000;

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];
const [EQUALS, AT_LEAST, HAS_ANY_BIT] = [0x15, 0x35, 0x45];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const [LOAD_CALL, LOAD_ARCHITECTURE, LOAD_FIRST_ARGUMENT] = [load(0), load(4), load(16)];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const fail = (errno: keyof typeof constants.errno): Instruction => [
  0x06,
  0,
  0,
  0x50000 | constants.errno[errno],
];
const when = (test: number, operand: number, ...then: Instruction[]): Instruction[] => [
  [test, 0, then.length, operand],
  ...then,
];

/**
 * A seccomp program. A cold sandbox gets both parts. A template has to make namespaces, so it gets
 * only `kernel`, and adds `namespaces` to each sandbox that it forks.
 */
export function seccompFilter(...parts: ('kernel' | 'namespaces')[]): Buffer {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture)
    throw new SandboxUnavailableError(`The sandbox needs x86-64 or arm64, not ${process.arch}.`);
  const { column, audit } = architecture;
  const refuse = (calls: Calls, refusal: Instruction): Instruction[] =>
    Object.values(calls).flatMap((numbers) => when(EQUALS, numbers[column], refusal));
  const byArgument = (call: Calls[string], ...checks: Instruction[]): Instruction[] =>
    when(EQUALS, call[column], LOAD_FIRST_ARGUMENT, ...checks);
  const rules = {
    kernel: [
      ...refuse(FORBIDDEN, fail('EPERM')),
      ...refuse(ABSENT, fail('ENOSYS')),
      ...byArgument(
        SOCKET,
        ...SOCKET_FAMILIES.flatMap((family) => when(EQUALS, family, ALLOW)),
        fail('EAFNOSUPPORT'),
      ),
    ],
    namespaces: [
      ...refuse(NAMESPACES, fail('EPERM')),
      ...byArgument(CLONE, ...when(HAS_ANY_BIT, NEW_NAMESPACE_FLAGS, fail('EPERM')), ALLOW),
    ],
  };
  // A 32-bit call has other numbers, and would slip past every rule.
  const nativeOnly: Instruction[] = [
    LOAD_ARCHITECTURE,
    [EQUALS, 1, 0, audit],
    fail('ENOSYS'),
    LOAD_CALL,
    ...when(AT_LEAST, X32_CALLS, fail('ENOSYS')),
  ];
  return Buffer.concat([...nativeOnly, ...parts.flatMap((part) => rules[part]), ALLOW].map(encode));
}

function encode([code, skipIfTrue, skipIfFalse, operand]: Instruction): Buffer {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}
