import { readSettings, type DriverName, type Variables } from '../platform/index.js';
import { bubblewrap } from './bubblewrap/bubblewrap.module.js';
import type { Driver } from './driver.js';
import { gvisor } from './gvisor/gvisor.module.js';
import { SandboxUnavailableError } from './sandbox.js';
import { SandboxSettings } from './sandbox.settings.js';

export const DRIVERS: Partial<Record<DriverName, Driver>> = {
  bubblewrap,
  gvisor,
};

export function driverOf({ driver }: SandboxSettings): Driver {
  const found = DRIVERS[driver];
  if (!found) throw new SandboxUnavailableError(`This build of Pawl has no driver for ${driver}.`);
  return found;
}

/** Says what the chosen driver found, or throws with what it lacks. */
export const checkSandbox = (variables: Variables): Promise<string> =>
  driverOf(readSettings(SandboxSettings, variables)).check(variables);
