import { Logger } from '@nestjs/common';
import { messageOf, type Headroom } from '../../../platform/index.js';
import type { SandboxSettings } from '../../sandbox.settings.js';
import { Cgroups } from './cgroups.js';
import { findSelf, isDelegated, moveBelow } from './delegation.js';
import type { MemoryCap } from './memory-cap.js';
import { MemoryWatch } from './memory-watch.js';

/** The kernel's cap where the operator names a cgroup or the host delegates one, and otherwise Pawl's own. */
export async function openMemoryCap({ cgroup }: SandboxSettings, headroom: Headroom): Promise<MemoryCap> {
  if (cgroup) return cgroup === 'off' ? new MemoryWatch(headroom) : Cgroups.open(cgroup);
  const self = await findSelf();
  if (!(await isDelegated(self))) return new MemoryWatch(headroom);
  try {
    await moveBelow(self);
    return await Cgroups.open(self.cgroup);
  } catch (error) {
    new Logger('Sandbox').warn(
      `Runs' memory is measured, since ${self.cgroup} cannot be used. ${messageOf(error)}`,
    );
    return new MemoryWatch(headroom);
  }
}
