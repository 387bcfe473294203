import { IntegerSetting } from '../../platform/index.js';

export class StateSettings {
  /** The size of one value in an agent's or a session's state. */
  @IntegerSetting('PAWL_MAX_STATE_VALUE_MIB') maxValueMib = 4;
  /** The size of an agent's own state, and of each session's. */
  @IntegerSetting('PAWL_MAX_STATE_MIB') maxMib = 256;
  /** How many keys an agent's own state may have, and each session's. */
  @IntegerSetting('PAWL_MAX_STATE_KEYS') maxKeys = 100_000;
}
