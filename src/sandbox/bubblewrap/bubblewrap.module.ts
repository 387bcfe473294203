import { Module } from '@nestjs/common';
import { PlatformModule, provideSeam, provideSettings } from '../../platform/index.js';
import { Downloader } from '../downloader.js';
import { Sandbox } from '../sandbox.js';
import { SandboxSettings } from '../sandbox.settings.js';
import { BubblewrapSandbox } from './bubblewrap-sandbox.js';
import { Bubblewrap } from './bubblewrap.js';
import { HostDownloader } from './host-downloader.js';
import { Interpreters, InterpreterSettings } from './interpreters.js';
import { MemoryCap } from './memory/memory-cap.js';
import { openMemoryCap } from './memory/open-memory-cap.js';
import { Toolchain } from './toolchain.js';
import { PackageBundles } from './warm/package-bundles.js';
import { WarmPools } from './warm/warm-pools.js';

@Module({
  imports: [PlatformModule],
  providers: [
    provideSettings(InterpreterSettings),
    provideSettings(SandboxSettings),
    { provide: MemoryCap, inject: [SandboxSettings], useFactory: openMemoryCap },
    Interpreters,
    Toolchain,
    Bubblewrap,
    PackageBundles,
    WarmPools,
    ...provideSeam(Sandbox, BubblewrapSandbox),
    { provide: Downloader, useClass: HostDownloader },
  ],
  exports: [Sandbox, Downloader],
})
export class BubblewrapModule {}
