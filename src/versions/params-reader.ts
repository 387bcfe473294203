import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { SideProcesses } from '../platform/index.js';
import { ENTRYPOINT, type Runtime } from '../runtimes/index.js';
import type { ParamsSchema } from './params/field.js';
import type { ParamsTasks } from './params/side-main.js';
import { VersionSettings } from './versions.settings.js';

/** Reads PARAMS outside the server: 50 KB of brackets overflow a parser's stack, and 1 MB of noise fills its heap. */
@Injectable()
export class ParamsReader implements OnApplicationShutdown {
  private readonly processes = new SideProcesses<ParamsTasks>(import.meta.filename, 'params/side-main');

  constructor(private readonly settings: VersionSettings) {}

  async read(runtime: Runtime, code: string, file = ENTRYPOINT[runtime]): Promise<ParamsSchema> {
    if (!/\bPARAMS\b/.test(code)) return null;
    return this.processes.run('extractParams', [{ file, text: code }, this.settings], {
      file,
      seconds: this.settings.paramsTimeoutSeconds,
      explain: (limit) =>
        `${file} is too large or too deeply nested for its PARAMS to be read in ${limit}. ` +
        'Move code and data into other files.',
    });
  }

  onApplicationShutdown(): void {
    this.processes.close();
  }
}
