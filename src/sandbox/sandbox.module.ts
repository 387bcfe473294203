import { Module } from '@nestjs/common';
import { PlatformModule, provideSeam, provideSettings } from '../platform/index.js';
import { BubblewrapSandbox } from './bubblewrap/bubblewrap-sandbox.js';
import { Bubblewrap } from './bubblewrap/bubblewrap.js';
import { GuestPrograms } from './guest-programs.js';
import { Interpreters, InterpreterSettings } from './interpreters.js';
import { Cgroups } from './memory/cgroups.js';
import { MemoryCap } from './memory/memory-cap.js';
import { MemoryWatch } from './memory/memory-watch.js';
import { Sandbox } from './sandbox.js';
import { SandboxSettings } from './sandbox.settings.js';
import { PackageBundles } from './warm/package-bundles.js';
import { WarmPools } from './warm/warm-pools.js';

@Module({
  imports: [PlatformModule],
  providers: [
    provideSettings(InterpreterSettings),
    provideSettings(SandboxSettings),
    {
      provide: MemoryCap,
      inject: [SandboxSettings],
      useFactory: ({ cgroup }: SandboxSettings) => (cgroup ? Cgroups.open(cgroup) : new MemoryWatch()),
    },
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
