import type { Fault } from '../platform/index.js';
import type { Runtime } from '../runtimes/index.js';
import type { Installer, Requirement } from './installer.js';
import type { Package } from './package.entity.js';

type Wanted = Pick<Requirement, 'name' | 'range' | 'spec' | 'hashes' | 'place'>;

/** Judges requirements against one runtime's packages. */
export class Allowlist {
  constructor(
    private readonly runtime: Runtime,
    private readonly installer: Installer,
    private readonly packages: readonly Package[],
  ) {}

  /** The files that may be chosen. A requirement with hashes narrows its package to those files. */
  choices(requirements: readonly Wanted[]): Package[] {
    return this.packages.filter(
      (file) =>
        !file.revokedAt && requirements.every((wanted) => wanted.name !== file.name || hasHash(wanted, file)),
    );
  }

  faultOf(wanted: Wanted): Fault | null {
    const { name, range, spec } = wanted;
    const fault = (code: string, message: string): Fault => ({ code, message, field: name, ...wanted.place });
    const quoted = /^[\w@/.=-]+$/.test(spec) ? spec : `'${spec}'`;
    const remedy = `An admin can allow it: pawl packages allow ${this.runtime.toLowerCase()} ${quoted}`;

    const known = this.packages.filter((file) => file.name === name);
    if (known.length === 0) return fault('NOT_ALLOWED', `${name} is not on the allowlist. ${remedy}`);
    const allowed = known.filter((file) => !file.revokedAt);
    const others = allowed.length > 0 ? `Allowed: ${versionsOf(allowed)}.` : 'No version of it is allowed.';
    const fitting = known.filter((file) => this.installer.satisfies(file.version, range));
    if (fitting.length === 0)
      return fault('VERSION_NOT_ALLOWED', `No allowed version fits ${spec}. ${others} ${remedy}`);
    const usable = fitting.filter((file) => !file.revokedAt);
    if (usable.length === 0)
      return fault('REVOKED', `${name} ${versionsOf(fitting)} has been revoked. ${others}`);
    if (usable.some((file) => hasHash(wanted, file))) return null;
    const real = usable.map(({ file, digest }) => `${file} is sha256:${digest}`).join(', ');
    return fault('HASH_MISMATCH', `No --hash of ${name} matches the allowed file: ${real}.`);
  }
}

const hasHash = ({ hashes }: Wanted, file: Package): boolean =>
  hashes.length === 0 || hashes.includes(file.digest);
const versionsOf = (files: Package[]): string => [...new Set(files.map(({ version }) => version))].join(', ');
