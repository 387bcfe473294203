import { Module } from '@nestjs/common';
import { PlatformModule } from '../../platform/index.js';
import type { Driver } from '../driver.js';
import { HostDownloader } from '../machine/host-downloader.js';
import { MachineModule } from '../machine/machine.module.js';
import { BubblewrapSandbox } from './bubblewrap-sandbox.js';
import { Bubblewrap } from './bubblewrap.js';
import { checkBubblewrap } from './diagnosis.js';
import { PackageBundles } from './warm/package-bundles.js';
import { Surveys } from './warm/surveys.js';
import { TemplateSource } from './warm/template-source.js';
import { WarmPools } from './warm/warm-pools.js';

@Module({
  imports: [PlatformModule, MachineModule],
  providers: [Bubblewrap, PackageBundles, Surveys, TemplateSource, WarmPools, BubblewrapSandbox],
  exports: [BubblewrapSandbox, MachineModule],
})
class BubblewrapModule {}

export const bubblewrap: Driver = {
  module: BubblewrapModule,
  sandbox: BubblewrapSandbox,
  downloader: HostDownloader,
  check: () => checkBubblewrap().then(() => 'bubblewrap can make namespaces.'),
};
