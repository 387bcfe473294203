import { DomainError, type Builder, type BuildJob, type CheckedVersion } from 'pawl';

/** Adds a house rule to Pawl's own builder. */
export class ReviewedBuilder implements Builder {
  constructor(private readonly standard: Builder) {}

  async build(version: CheckedVersion, job: BuildJob): Promise<string> {
    // Code that was accepted earlier has to stay able to run, whatever the rule is by now.
    if (version.rebuild) return this.standard.build(version, job);
    for (const [file, content] of version.files) {
      if (content.includes('DO NOT SHIP'))
        throw new DomainError('BUILD_FAILED', `${file} is marked DO NOT SHIP.`, { file });
    }
    return this.standard.build(version, job);
  }
}
