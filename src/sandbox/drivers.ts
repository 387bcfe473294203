import { readSettings, type DriverName, type Variables } from '../platform/index.js';
import { bubblewrap } from './bubblewrap/bubblewrap.module.js';
import type { Driver } from './driver.js';
import { e2b } from './e2b/e2b.module.js';
import { gvisor } from './gvisor/gvisor.module.js';
import { SandboxSettings } from './sandbox.settings.js';

export const DRIVERS: Record<DriverName, Driver> = { bubblewrap, gvisor, e2b };

export const driverOf = ({ driver }: SandboxSettings): Driver => DRIVERS[driver];

/** Says what the chosen driver found, or throws with what it lacks. */
export const checkSandbox = (variables: Variables): Promise<string> =>
  driverOf(readSettings(SandboxSettings, variables)).check(variables);

/** The same, after trying it out if it has a trial. */
export function trySandbox(variables: Variables): Promise<string> {
  const driver = driverOf(readSettings(SandboxSettings, variables));
  return driver.trial?.(variables) ?? driver.check(variables);
}
