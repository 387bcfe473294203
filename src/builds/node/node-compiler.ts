import { Injectable } from '@nestjs/common';
import { transform } from 'esbuild';
import { LRUCache } from 'lru-cache';
import type { BuildJob } from '../../packages/index.js';
import { throwFaults, type Fault } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { isBuildFailure, preloadFile, Sandbox, withEsbuild } from '../../sandbox/index.js';
import type { Source } from '../builder.js';
import { MAX_FAULTS, type Compiler } from '../compiler.js';
import type { OpenLayer } from '../layers.js';
import { loaderOf, type Inputs } from './agent-files.plugin.js';
import { bundle, faultOf, type Bundle, type Plan } from './bundle.js';
import { withLateModules } from './late-modules.js';
import { defectsOf, type Defect } from './layer-checks.js';
import { NodeProject } from './project.js';
import { isCode, Sources } from './sources.js';

export const BUNDLE = '__agent__.mjs';
const OLDEST_NODE = 20;

/**
 * Bundles the agent's own files into one script. Its packages stay in the layer.
 * esbuild only reads, and runs no code, so it works in the server for the Node that the sandbox names.
 */
@Injectable()
export class NodeCompiler implements Compiler {
  private readonly defects = new LRUCache<string, Defect[]>({ max: 1000 });

  constructor(
    private readonly sandbox: Sandbox,
    private readonly sources: Sources,
  ) {}

  async compile(source: Source, layer: OpenLayer | null, job: BuildJob): Promise<FileTree> {
    const identity = await this.sandbox.identify(Runtime.NODE);
    const [, major = OLDEST_NODE] = /^node-(\d+)/.exec(identity) ?? [];
    const project = new NodeProject(source, layer?.folder ?? null);
    const inputs = { project, layer: layer?.folder ?? null, rewritten: await this.sources.rewrite(project) };
    const { files, packages, warnings, reached } = await compileProject(
      inputs,
      source.entrypoint,
      Number(major),
    );

    const defects = project.isRead && layer ? await this.defectsIn(layer, source, identity) : [];
    const fatal: Fault[] = [];
    for (const { breaks, ...fault } of defects)
      (breaks && reached.packages.has(breaks) ? fatal : warnings).push(fault);
    throwFaults(fatal);
    for (const warning of new Map(warnings.map((each) => [each.message, each])).values()) job.warn?.(warning);
    return new Map([...files, preloadFile({ entry: BUNDLE, ...packages })]);
  }

  private async defectsIn(
    { archive, folder }: OpenLayer,
    { lock }: Source,
    identity: string,
  ): Promise<Defect[]> {
    const defects =
      this.defects.get(archive.digest) ?? (await defectsOf(folder, lock?.layout ?? '{}', identity));
    this.defects.set(archive.digest, defects);
    return defects;
  }
}

/** For the Node of this major version. */
export function compileProject(
  inputs: Omit<Inputs, 'isMain'>,
  script: string,
  major: number,
): Promise<Bundle> {
  // esbuild would take a bare major for its first release, which lacks import attributes and cannot run the kit.
  return withEsbuild(() =>
    compileAll({ ...inputs, isMain: true, script, name: BUNDLE, target: `node${major}.99` }),
  );
}

async function compileAll(plan: Plan): Promise<Bundle> {
  const first = await bundle(plan);
  throwFaults([...first.faults, ...(await faultsOfUnreached(plan, first))].slice(0, MAX_FAULTS));
  const whole = plan.project.isRead ? await withLateModules(plan, first) : first;
  throwFaults(whole.faults.slice(0, MAX_FAULTS));
  return whole;
}

async function faultsOfUnreached({ project }: Plan, { reached }: Bundle): Promise<Fault[]> {
  const { files, tsconfigRaw } = project;
  const unreached = [...files].filter(([path]) => isCode(path) && !reached.files.has(path));
  const faults = unreached.map(async ([sourcefile, content]) => {
    try {
      await transform(content, { sourcefile, loader: loaderOf(sourcefile), tsconfigRaw, logLevel: 'silent' });
      return [];
    } catch (error) {
      if (!isBuildFailure(error)) throw error;
      return error.errors.map((each) => faultOf(each));
    }
  });
  return (await Promise.all(faults)).flat();
}
