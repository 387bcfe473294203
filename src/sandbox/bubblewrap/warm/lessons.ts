import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

const MAX_MODULES = 20_000;
/** A package's `__main__` is a program, which no run may have a template start. */
const MODULE_NAME = /^(?!.*\b__main__\b)\w+(\.\w+)*(:\w+)?$/;
const MODULE_FILE = /^(\w+)(\.py|(\.[\w-]+)?\.so)?$/;

/** The names in Python's import statements, of which those after `from` may or may not be modules. */
export function modulesIn(statements: string[]): string[] {
  return statements.flatMap((statement) => {
    const [, parent, names = ''] = /^(?:from (\S+) )?import (.*)$/.exec(statement) ?? [];
    return parent ? [parent, ...names.split(', ').map((name) => `${parent}.${name}`)] : names.split(', ');
  });
}

/**
 * The modules that runs have loaded, in the order in which they asked for them. A run's word is not trusted: a name
 * is kept only if it is that of a file in the layer or the standard library, so no template holds a run's text.
 * The pydantic models that runs have built are among them, as `module:Class`.
 */
export class Lessons {
  private readonly modules = new Set<string>();
  private taken = 0;
  /** Settles once a run has told of its modules. */
  readonly first: Promise<void>;
  private readonly listings = new Map<string, Promise<Set<string>>>();
  private noteFirst!: () => void;
  private checking: Promise<void> = Promise.resolve();

  constructor(private readonly roots: Promise<string[]>) {
    this.first = new Promise((resolve) => (this.noteFirst = resolve));
  }

  /** Whether the last template was made without some of them. */
  get hasNews(): boolean {
    return this.modules.size > this.taken;
  }

  /** For a new template. */
  take(): string[] {
    this.taken = this.modules.size;
    return [...this.modules];
  }

  async learn(names: string[]): Promise<void> {
    await this.add(names);
    this.noteFirst();
  }

  add(names: string[]): Promise<void> {
    return (this.checking = this.checking.then(async () => {
      const unknown = names.slice(0, MAX_MODULES).filter((name) => !this.modules.has(name));
      for (const name of await this.existing(unknown))
        if (this.modules.size < MAX_MODULES) this.modules.add(name);
    }));
  }

  async existing(names: string[]): Promise<string[]> {
    const roots = await this.roots;
    const found: string[] = [];
    for (const name of names.filter((each) => MODULE_NAME.test(each))) {
      const [module = '', model] = name.split(':');
      const parts = module.split('.');
      for (const root of roots)
        if ((await this.has(root, parts)) && (!model || (await defines(join(root, ...parts), model))))
          found.push(name);
    }
    return [...new Set(found)];
  }

  private async has(folder: string, [first = '', ...rest]: string[]): Promise<boolean> {
    if (!this.listings.has(folder)) this.listings.set(folder, listModules(folder));
    if (!(await this.listings.get(folder))?.has(first)) return false;
    return rest.length === 0 || this.has(join(folder, first), rest);
  }
}

async function defines(module: string, model: string): Promise<boolean> {
  return (await readFile(`${module}.py`, 'latin1').catch(() => '')).includes(`\nclass ${model}(`);
}

async function listModules(folder: string): Promise<Set<string>> {
  const files = await readdir(folder).catch(() => []);
  return new Set(files.flatMap((file) => MODULE_FILE.exec(file)?.[1] ?? []));
}
