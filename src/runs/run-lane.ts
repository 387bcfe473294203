import { descriptorLimit } from '../platform/index.js';
import type { Lane } from '../platform/queue/index.js';
import { RUN_LANE } from './run.entity.js';
import type { RunSettings } from './runs.settings.js';

/** A run's log, channel and listeners, and a few connections each way. */
const DESCRIPTORS_PER_RUN = 12;
/** More would use up a common host's process ids. */
const MOST_RUNS = 2048;

export const runLane = ({ slots }: RunSettings): Lane => ({
  name: RUN_LANE,
  slots: slots ?? Math.min(MOST_RUNS, Math.floor(descriptorLimit() / DESCRIPTORS_PER_RUN)),
  isGoverned: true,
});
