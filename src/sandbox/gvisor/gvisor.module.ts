import { Module } from '@nestjs/common';
import { PlatformModule } from '../../platform/index.js';
import type { Driver } from '../driver.js';
import { HostDownloader } from '../machine/host-downloader.js';
import { MachineModule } from '../machine/machine.module.js';
import { checkRunsc } from './diagnosis.js';
import { GvisorSandbox } from './gvisor-sandbox.js';
import { Runsc } from './runsc.js';
import { Spares } from './spares.js';

@Module({
  imports: [PlatformModule, MachineModule],
  providers: [Runsc, Spares, GvisorSandbox],
  exports: [GvisorSandbox, MachineModule],
})
class GvisorModule {}

export const gvisor: Driver = {
  module: GvisorModule,
  sandbox: GvisorSandbox,
  downloader: HostDownloader,
  check: checkRunsc,
};
