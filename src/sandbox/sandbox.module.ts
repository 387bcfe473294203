import { Module } from '@nestjs/common';
import { PlatformModule, provideSeam, provideSettings } from '../platform/index.js';
import { BubblewrapSandbox } from './bubblewrap/bubblewrap-sandbox.js';
import { Bubblewrap } from './bubblewrap/bubblewrap.js';
import { GuestPrograms } from './guest-programs.js';
import { Interpreters, InterpreterSettings } from './bubblewrap/interpreters.js';
import { MemoryCap } from './bubblewrap/memory/memory-cap.js';
import { openMemoryCap } from './bubblewrap/memory/open-memory-cap.js';
import { Sandbox } from './sandbox.js';
import { SandboxSettings } from './sandbox.settings.js';
import { PackageBundles } from './bubblewrap/warm/package-bundles.js';
import { WarmPools } from './bubblewrap/warm/warm-pools.js';

@Module({
  imports: [PlatformModule],
  providers: [
    provideSettings(InterpreterSettings),
    provideSettings(SandboxSettings),
    { provide: MemoryCap, inject: [SandboxSettings], useFactory: openMemoryCap },
    Interpreters,
    GuestPrograms,
    Bubblewrap,
    PackageBundles,
    WarmPools,
    ...provideSeam(Sandbox, BubblewrapSandbox),
  ],
  exports: [Sandbox, Interpreters, GuestPrograms, WarmPools],
})
export class SandboxModule {}
