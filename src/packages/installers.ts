import { Injectable } from '@nestjs/common';
import type { Runtime } from '../runtimes/index.js';
import type { Installer } from './installer.js';
import { NpmInstaller } from './npm/npm-installer.js';
import { PipInstaller } from './pip/pip-installer.js';

@Injectable()
export class Installers {
  readonly of: Record<Runtime, Installer>;

  constructor(pip: PipInstaller, npm: NpmInstaller) {
    this.of = { PYTHON: pip, NODE: npm };
  }
}
