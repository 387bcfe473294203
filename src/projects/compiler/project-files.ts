import { readFileSync, realpathSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { decodeText } from '../../platform/pure.js';

export interface TextFile {
  path: string;
  text: string;
}

/** Gives the file at a path from the project's root, or null when there is none to read. */
export type ReadFile = (path: string) => TextFile | null;

/** A path as a project writes it, from the root. Null when it leads outside. The root itself is `.`. */
export function projectPath(written: string): string | null {
  const path = posix.normalize(written.normalize('NFC').replaceAll('\\', '/'));
  return /^(\/|[a-z]+:|\.\.(\/|$))/i.test(path) ? null : path.replace(/\/$/, '');
}

function textFile(path: string, bytes: Uint8Array): TextFile {
  return { path, text: decodeText(bytes, path).replace(/\r\n?/g, '\n') };
}

/** The files of an upload. Letter case does not count, so a project works as it did on its author's disk. */
export class ProjectFiles {
  readonly paths: string[];
  private readonly byLowerCase: Map<string, [string, Uint8Array]>;

  constructor(files: ReadonlyMap<string, Uint8Array>) {
    this.paths = [...files.keys()].sort();
    this.byLowerCase = new Map([...files].map((file) => [file[0].toLowerCase(), file]));
  }

  readonly read: ReadFile = (path) => {
    const file = this.byLowerCase.get(path.toLowerCase());
    return file ? textFile(...file) : null;
  };

  /** Whether the file holds this ASCII text, whichever encoding it has. */
  mentions(path: string, text: string): boolean {
    const bytes = Buffer.from(this.byLowerCase.get(path.toLowerCase())?.[1] ?? []);
    return bytes.includes(text) || bytes.includes(text, 0, 'utf16le');
  }

  /** The file at this path, or else the YAML files in and below the folder at it. */
  imported(path: string): string[] {
    const [file] = this.byLowerCase.get(path.toLowerCase()) ?? [];
    if (file) return [file];
    const folder = path === '.' ? '' : `${path.toLowerCase()}/`;
    return this.paths.filter((candidate) => isYaml(candidate) && candidate.toLowerCase().startsWith(folder));
  }
}

export const isYaml = (path: string): boolean => /\.ya?ml$/i.test(path);

/** Reads below a folder on this machine. A link that leads out of it counts as unreadable. */
export function readBelow(root: string): ReadFile {
  return (path) => {
    let bytes: Buffer;
    try {
      const real = realpathSync(join(root, path));
      if (!real.startsWith(join(realpathSync(root), sep))) return null;
      bytes = readFileSync(real);
    } catch {
      return null;
    }
    return textFile(path, bytes);
  };
}
