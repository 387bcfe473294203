// A guest's log is a pipe, since /dev/stdout cannot be opened when it is a socket, which is all that Node gives a child.
import { constants, fchmodSync, openSync } from 'node:fs';
import { Socket } from 'node:net';

/** Has a shell make its stderr a pipe, which is what it holds a here-document in, and then print a line. */
export const MAKE_PIPE = 'exec 7<<END\n\nEND\nread _ <&7; exec 2>/proc/self/fd/7 7<&-; echo\n';

/** The reading end of that pipe. The guest may be another user, and no path leads anyone else to it. */
export function openPipeOf(pid: number): Socket {
  const fd = openSync(`/proc/${pid}/fd/2`, constants.O_RDONLY | constants.O_NONBLOCK);
  fchmodSync(fd, 0o666);
  return new Socket({ fd, writable: false });
}
