// Where things are. In a sandbox they never move, so a child finds them with no variable. Outside one, variables say.
const { env } = process;

export const CODE = env.PAWL_GUEST_CODE ?? '/agent';
/** What was compiled of it. */
export const BUILD = env.PAWL_GUEST_BUILD ?? CODE;
/** Where a worker thread, or a process that the agent starts, finds the launch. */
export const LAUNCH_FILE = env.PAWL_GUEST_LAUNCH_FILE ?? '/dev/shm/.pawl-launch.json';
export const CERTIFICATE_FILE = env.PAWL_GUEST_CERTIFICATE_FILE ?? '/etc/ssl/certs/ca-certificates.crt';
export const GATEWAY_PORT = Number(env.PAWL_GUEST_PORT ?? 47100);
/** Outside one, the working folder is the author's own, and nothing is put into it. */
export const IS_IN_SANDBOX = env.PAWL_GUEST_CODE === undefined;
