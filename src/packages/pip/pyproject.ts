import { isRecord, lineAt, type Place } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import {
  listOf,
  normalizePythonName,
  parseToml,
  projectField,
  PYPROJECT,
  stringsIn,
  tableAt,
  valueAt,
  type Table,
} from '../../runtimes/index.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { rangeOf, translate } from './poetry.js';
import { extrasIn, nameOf, type RequirementList } from './requirement-list.js';

/** A TOML document that lists dependencies: pyproject.toml, or the block at the top of a script. */
export class Manifest {
  private constructor(
    readonly file: string,
    private readonly text: string,
    private readonly root: Table,
    /** The standard fields. */
    private readonly project: Table,
  ) {}

  static ofProject(files: FileTree, limits: RequirementLimits): Manifest {
    const text = limits.read(files, PYPROJECT).replace(/\r\n?/g, '\n');
    const root = parseToml(text, PYPROJECT);
    return new Manifest(PYPROJECT, text, root, tableAt(root, 'project'));
  }

  /** Null unless the script has a `# /// script` block. */
  static ofScript(file: string, source: string): Manifest | null {
    const lines = source.split(/\r\n?|\n/).map((line) => line.trimEnd());
    const start = lines.indexOf('# /// script') + 1;
    const after = lines.findIndex((line, at) => at >= start && !line.startsWith('#'));
    const end = lines.lastIndexOf('# ///', after);
    if (start === 0 || end < start) return null;
    const block = lines.slice(start, end).map((line) => line.replace(/^# ?/, ''));
    const text = '\n'.repeat(start) + block.join('\n');
    const root = parseToml(text, file);
    return new Manifest(file, text, root, root);
  }

  /** The versions of Python that it asks for. */
  get python(): string | undefined {
    const poetrys = stringsIn(valueAt(this.root, 'tool.poetry.dependencies.python'));
    const ranges = poetrys.filter((each) => !each.includes('|')).map(rangeOf);
    return [...stringsIn(this.project['requires-python']), ...ranges][0];
  }

  /** The requirements files that setuptools is told to take the dependencies from. */
  get includes(): string[] {
    return stringsIn(valueAt(this.root, 'tool.setuptools.dynamic.dependencies.file'));
  }

  get constraints(): string[] {
    return stringsIn(valueAt(this.root, 'tool.uv.constraint-dependencies'));
  }

  /** Adds what installing the project with these extras would bring. Dependency groups are for its developers. */
  addTo(list: RequirementList, extras: string[] = []): void {
    const poetrys = Object.entries(tableAt(this.root, 'tool.poetry.dependencies'));
    const isDynamic = stringsIn(this.project.dynamic).includes('dependencies');
    if (isDynamic && poetrys.length === 0 && this.includes.length === 0)
      list.refuse(
        'Dynamic dependencies take a build to find. List them in "dependencies".',
        this.placeOf('dynamic'),
      );
    if (listOf(valueAt(this.root, 'tool.uv.override-dependencies')).length > 0)
      list.refuse(
        '"override-dependencies" is not supported. Remove it.',
        this.placeOf('override-dependencies'),
      );

    // A set's iterator also visits what is added on the way, as when one extra names another.
    const wanted = new Set(['', ...extras.map(normalizePythonName)]);
    for (const extra of wanted) {
      const standard = extra
        ? this.namedIn('project.optional-dependencies', extra)
        : this.project.dependencies;
      const optional = this.namedIn('tool.poetry.extras', extra);
      if (standard !== undefined) this.addStandard(list, standard, wanted);
      else if (!extra || optional) this.addPoetrys(list, poetrys, extra ? stringsIn(optional) : null);
      else list.refuse(`The project has no extra named ${extra}.`, { file: this.file });
    }
  }

  private addStandard(list: RequirementList, texts: unknown, extras: Set<string>): void {
    if (!Array.isArray(texts) || texts.some((each) => typeof each !== 'string'))
      return list.refuse('Dependencies must be a list of strings.', this.placeOf('dependencies'));
    const own = normalizePythonName(projectField(this.root, 'name') ?? '');
    for (const text of stringsIn(texts)) {
      const [name, place] = [nameOf(text), this.placeOf(text)];
      const source = this.sourceOf(name);
      if (own && name === own) for (const extra of extrasIn(text)) extras.add(normalizePythonName(extra));
      else if (!source || name === 'pawl') list.add(text.trim(), place);
      else list.refuse(`${name} comes from a ${source} source. Name an allowed package and a range.`, place);
    }
  }

  /** `chosen` names the optional dependencies of an extra. Without it, those that are not optional are added. */
  private addPoetrys(
    list: RequirementList,
    dependencies: [string, unknown][],
    chosen: string[] | null,
  ): void {
    for (const [name, constraints] of dependencies.filter(([key]) => key !== 'python' && key !== 'pawl')) {
      for (const constraint of listOf(constraints)) {
        const isWanted = chosen?.map(nameOf).includes(nameOf(name)) ?? !valueAt(constraint, 'optional');
        if (!isWanted) continue;
        const [translation, place] = [translate(name, constraint), this.placeOf(`\n${name} `)];
        if ('text' in translation) list.add(translation.text, place);
        else list.refuse(translation.problem, place);
      }
    }
  }

  /** Where a dependency is taken from, if not from an index. */
  private sourceOf(name: string): string | undefined {
    const sources = ['tool.uv.sources', 'tool.poetry.dependencies'].flatMap((path) =>
      listOf(this.namedIn(path, name)),
    );
    const keys = sources.filter(isRecord).flatMap((source) => Object.keys(source));
    return keys.find((key) => ['git', 'path', 'url', 'workspace'].includes(key));
  }

  private namedIn(path: string, name: string): unknown {
    return Object.entries(tableAt(this.root, path)).find(([key]) => normalizePythonName(key) === name)?.[1];
  }

  private placeOf(words: string): Place {
    const quoted = [`"${words}"`, `'${words}'`, words].map((each) => this.text.indexOf(each));
    const offset = quoted.find((each) => each >= 0);
    return { file: this.file, line: offset === undefined ? undefined : lineAt(this.text, offset + 1) };
  }
}
