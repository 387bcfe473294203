import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { DomainError } from '../platform/index.js';
import { ENTRYPOINT, type Runtime } from '../runtimes/index.js';
import type { ParamsSchema } from './params/field.js';
import { ReaderProcess } from './params/reader-process.js';
import { VersionSettings } from './versions.settings.js';

const PROCESSES = 4;

/** Reads PARAMS outside the server: 50 KB of brackets overflow a parser's stack, and 1 MB of noise fills its heap. */
@Injectable()
export class ParamsReader implements OnApplicationShutdown {
  private readonly processes = Array.from({ length: PROCESSES }, () => new ReaderProcess());

  constructor(private readonly settings: VersionSettings) {}

  async read(runtime: Runtime, code: string): Promise<ParamsSchema> {
    if (!/\bPARAMS\b/.test(code)) return null;
    const file = ENTRYPOINT[runtime];
    const seconds = this.settings.paramsTimeoutSeconds;
    const leastBusy = this.processes.reduce((best, each) => (each.load < best.load ? each : best));
    const answer = await leastBusy.read([{ file, text: code }, this.settings], seconds * 1000);
    if (answer && 'schema' in answer) return answer.schema;
    if (answer) throw new DomainError(answer.faults);
    throw new DomainError(
      'LIMIT_EXCEEDED',
      `${file} is too large or too deeply nested for its PARAMS to be read in ${seconds} s and 1 GiB. ` +
        'Move code and data into other files.',
      { file },
    );
  }

  onApplicationShutdown(): void {
    for (const each of this.processes) each.close();
  }
}
