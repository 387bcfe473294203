import { Module } from '@nestjs/common';
import { Headroom, PlatformModule, provideSettings } from '../../platform/index.js';
import { SandboxSettings } from '../sandbox.settings.js';
import { HostDownloader } from './host-downloader.js';
import { Interpreters, InterpreterSettings } from './interpreters.js';
import { MemoryCap } from './memory/memory-cap.js';
import { openMemoryCap } from './memory/open-memory-cap.js';
import { Staging } from './staging.js';
import { SystemViews } from './system-views.js';
import { Toolchain } from './toolchain.js';

/** What the drivers whose sandboxes run on the worker's own machine have in common. */
@Module({
  imports: [PlatformModule],
  providers: [
    provideSettings(InterpreterSettings),
    provideSettings(SandboxSettings),
    { provide: MemoryCap, inject: [SandboxSettings, Headroom], useFactory: openMemoryCap },
    Interpreters,
    Toolchain,
    SystemViews,
    Staging,
    HostDownloader,
  ],
  exports: [SandboxSettings, MemoryCap, Interpreters, Toolchain, SystemViews, Staging, HostDownloader],
})
export class MachineModule {}
