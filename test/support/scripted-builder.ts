import { Builder, type CheckedVersion } from '../../src/builds/index.js';
import type { BuildJob } from '../../src/index.js';
import { DomainError } from '../../src/platform/index.js';

export const FAILS_TO_BUILD = '# fails to build\n';

/** Builds nothing. It fails an entrypoint that holds `FAILS_TO_BUILD`, and holds a build until the test lets it go. */
export class ScriptedBuilder extends Builder {
  private readonly holds = new Map<number, { begin: () => void; released: Promise<void> }>();

  /** Its images cannot run, so Pawl's own builder makes those that a run asks for. */
  readonly around = (standard: Builder): Builder => ({
    build: (version: CheckedVersion, job: BuildJob) =>
      (version.rebuild ? standard : this).build(version, job),
  });

  /** Holds the next build of this version number. */
  hold(number: number) {
    let begin!: () => void;
    let release!: () => void;
    const begun = new Promise<void>((resolve) => (begin = resolve));
    this.holds.set(number, { begin, released: new Promise<void>((resolve) => (release = resolve)) });
    return { begun, release };
  }

  async build({ id, number, files }: CheckedVersion) {
    const hold = this.holds.get(number);
    this.holds.delete(number);
    hold?.begin();
    await hold?.released;
    if (files.get('agent.py')?.includes(FAILS_TO_BUILD))
      throw new DomainError('BUILD_FAILED', 'The script says so.');
    return `scripted:${id}`;
  }
}
