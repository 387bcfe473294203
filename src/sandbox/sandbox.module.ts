import { Module } from '@nestjs/common';
import { BubblewrapModule } from './bubblewrap/bubblewrap.module.js';

/** A driver is a module that provides `Sandbox` and `Downloader`. */
@Module({ imports: [BubblewrapModule], exports: [BubblewrapModule] })
export class SandboxModule {}
