import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import ignore, { type Ignore } from 'ignore';

/** These are never uploaded, whatever .gitignore says. */
const NEVER = ignore()
  .add(['.env', '.env.*', '.envrc', '.npmrc', '.netrc', '.pypirc'])
  .add(['.git', '.gitignore', '.pawl', '.venv', 'venv/', 'node_modules'])
  .add(['__pycache__', '.mypy_cache', '.pytest_cache', '.ruff_cache'])
  .add(['.tox/', '.nox/', '.direnv/', '.pixi/', '.ipynb_checkpoints/', '.langgraph_api/'])
  .add(['.yarn/', '.pnpm-store/', '.next/', '.turbo/', '.mastra/'])
  .add(['.DS_Store', '*.swp', '*~', '.#*']);

/** Takes a relative path, with `/` between its parts and after a folder's name. */
export const isNeverUploaded = (path: string): boolean => NEVER.ignores(path);

export const relativePath = (from: string, to: string): string => relative(from, to).split(sep).join('/');

/** The .gitignore files that apply in one folder, outermost first. */
export class IgnoreRules {
  private constructor(private readonly files: { folder: string; patterns: Ignore }[]) {}

  /** The rules that a folder inherits from its repository. None apply to one that is itself ignored. */
  static async above(folder: string): Promise<IgnoreRules> {
    const ancestors: string[] = [];
    for (let at = folder; !existsSync(join(at, '.git')); ancestors.unshift((at = dirname(at)))) {
      if (at === dirname(at)) return new IgnoreRules([]);
    }
    let rules = new IgnoreRules([]);
    for (const ancestor of ancestors) rules = await rules.inside(ancestor);
    return rules.ignores(folder, true) ? new IgnoreRules([]) : rules;
  }

  async inside(folder: string): Promise<IgnoreRules> {
    const listed = await readFile(join(folder, '.gitignore')).catch(() => null);
    if (!listed) return this;
    return new IgnoreRules([
      ...this.files,
      { folder, patterns: ignore().add(legacyHookDecode(listed).split(/\r\n?|\n/)) },
    ]);
  }

  /** As in git, the innermost rule that matches decides. */
  ignores(path: string, isFolder: boolean): boolean {
    const verdicts = this.files.map(({ folder, patterns }) =>
      patterns.test(relativePath(folder, path) + (isFolder ? '/' : '')),
    );
    return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored === true;
  }
}
