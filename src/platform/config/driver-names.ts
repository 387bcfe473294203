/** What `PAWL_SANDBOX` chooses among, and what an environment can require. */
export const DRIVER_NAMES = ['bubblewrap', 'gvisor', 'e2b'] as const;
export type DriverName = (typeof DRIVER_NAMES)[number];
