import { decodeText, DomainError } from '../platform/index.js';
import type { FileTree } from '../platform/storage/index.js';

/** Of one requirement, without its hashes. */
export const MAX_SPEC_LENGTH = 500;
/** Room for a compiled lockfile, which has a hash for each of a release's wheels. */
const BYTES_PER_REQUIREMENT = 16 * 1024;

/** Stops the reading of one version's requirements as soon as they are past the limit. */
export class RequirementLimits {
  private bytes = 0;

  constructor(private readonly maxRequirements: number) {}

  /** The text of a file, which is empty if there is no such file. */
  read(files: FileTree, file: string): string {
    const content = files.get(file) ?? Buffer.alloc(0);
    const maxBytes = this.maxRequirements * BYTES_PER_REQUIREMENT;
    this.bytes += content.length;
    if (this.bytes <= maxBytes) return decodeText(content, file);
    throw new DomainError('TOO_MANY', `The requirements are over the limit of ${maxBytes / 1024} KiB.`, {
      file,
    });
  }

  assertCount(count: number, file?: string): void {
    if (count <= this.maxRequirements) return;
    throw new DomainError(
      'TOO_MANY',
      `There are more requirements than the limit of ${this.maxRequirements}.`,
      { file },
    );
  }
}
