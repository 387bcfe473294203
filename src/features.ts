import { access } from './access/index.js';
import { agents } from './agents/index.js';
import { builds } from './builds/index.js';
import { execution } from './execution/index.js';
import { flags } from './flags/index.js';
import { gateway } from './gateway/index.js';
import { local } from './local/index.js';
import { operations } from './operations/index.js';
import { packages } from './packages/index.js';
import type { Feature } from './platform/index.js';
import { rehearsals } from './rehearsals/index.js';
import { releases } from './releases/index.js';
import { retention } from './retention/index.js';
import { approvals, events, files, journal, revocations, runs, state, waits } from './runs/index.js';
import { sandbox } from './sandbox/index.js';
import { snapshots } from './snapshots/index.js';
import { stats } from './stats/index.js';
import { triggers } from './triggers/index.js';
import { versions } from './versions/index.js';

export const FEATURES: Feature[] = [
  flags,
  access,
  sandbox,
  packages,
  agents,
  versions,
  builds,
  snapshots,
  runs,
  journal,
  events,
  files,
  state,
  waits,
  approvals,
  revocations,
  gateway,
  execution,
  rehearsals,
  local,
  releases,
  stats,
  retention,
  triggers,
  operations,
];

export const ENTITIES = FEATURES.flatMap(({ entities }) => entities);
