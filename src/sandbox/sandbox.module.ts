import { Module } from '@nestjs/common';
import { PlatformModule, provideSeam, provideSettings } from '../platform/index.js';
import { BubblewrapSandbox } from './bubblewrap/bubblewrap-sandbox.js';
import { GuestPrograms } from './guest-programs.js';
import { Interpreters, InterpreterSettings } from './interpreters.js';
import { Sandbox } from './sandbox.js';

@Module({
  imports: [PlatformModule],
  providers: [
    provideSettings(InterpreterSettings),
    Interpreters,
    GuestPrograms,
    ...provideSeam(Sandbox, BubblewrapSandbox),
  ],
  exports: [Sandbox, Interpreters, GuestPrograms],
})
export class SandboxModule {}
