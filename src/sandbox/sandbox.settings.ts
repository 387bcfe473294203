import {
  ChoiceSetting,
  DRIVER_NAMES,
  IntegerSetting,
  TextSetting,
  type DriverName,
} from '../platform/index.js';

export class SandboxSettings {
  /** The driver that makes this process's sandboxes: `bubblewrap`, `gvisor` or `e2b`. */
  @ChoiceSetting('PAWL_SANDBOX', [...DRIVER_NAMES]) driver: DriverName = 'bubblewrap';
  /** The most memory that templates and waiting sandboxes hold together. 0 starts every run cold. */
  @IntegerSetting('PAWL_WARM_MIB', 0) warmMib = 512;
  /** How long an image stays warm after its last run. */
  @IntegerSetting('PAWL_WARM_IDLE_SECONDS') warmIdleSeconds = 300;
  /** A cgroup v2 folder that is delegated to Pawl, and holds no process itself. `off` uses none, even Pawl's own. */
  @TextSetting('PAWL_CGROUP') cgroup?: string;
}
