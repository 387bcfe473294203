import { serveTasks } from '../platform/pure.js';
import type { Built } from './artifacts/build.js';
import type { Stored } from './artifacts/formats.js';
import { hydrateFrom } from './artifacts/hydrate.js';
import { buildProject, loadProject, type ProjectSource } from './compiler/compile.js';
import type { ProjectGraph } from './graph/graph.js';
import { describeSite, schemaSites, templateSites } from './graph/sites.js';
import { secretNamesIn } from './graph/templates.js';
import { compareSnapshots } from './plan/compare.js';
import type { Risk } from './plan/risk.js';

export interface Comparison {
  risks: Risk[];
  /** Each secret that the newer snapshot names, and a place where it does. */
  secrets: Map<string, string>;
  /** Where the newer snapshot names a schema file that it does not hold, as a stored one may. */
  unchecked: string[];
  /** The newer snapshot's. */
  agents: ProjectGraph['agents'];
}

const tasks = {
  compile: (files: ProjectSource, environment: string): Built =>
    buildProject(loadProject(files, environment), environment),

  compare(before: Stored | null, after: Stored): Comparison {
    const next = hydrateFrom(after);
    const isSame = before?.snapshot.digest === after.snapshot.digest;
    const secrets = [...templateSites(next.graph)].flatMap((site) =>
      secretNamesIn(site.template).map((name) => [name, describeSite(site)] as const),
    );
    return {
      risks: isSame ? [] : compareSnapshots(before && hydrateFrom(before), next),
      secrets: new Map(secrets),
      agents: next.graph.agents,
      unchecked: [...schemaSites(next.graph)]
        .filter(({ ref }) => typeof ref === 'string' && !Object.hasOwn(next.schemas, ref))
        .map(describeSite),
    };
  },
};
export type ProjectTasks = typeof tasks;

serveTasks(tasks);
