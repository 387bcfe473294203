import { IntegerSetting } from '../platform/index.js';

export class GatewaySettings {
  /** How many calls one run may make, with its steps and the calls that were denied. */
  @IntegerSetting('PAWL_MAX_CALLS') maxCalls = 10_000;
  /** How many calls one run may make to the SDK's own members, such as `emit` and `state`. */
  @IntegerSetting('PAWL_MAX_SDK_CALLS') maxSdkCalls = 100_000;
  /** The size of one request, one decompressed answer, or one step's value, if it is held in memory. */
  @IntegerSetting('PAWL_MAX_CALL_MIB') maxCallMib = 16;
  /** The size of one upload to a tool or download from it, by `tool_url` or the tool's own address. */
  @IntegerSetting('PAWL_MAX_TRANSFER_MIB') maxTransferMib = 512;
  /** The size of one run's journal. */
  @IntegerSetting('PAWL_MAX_JOURNAL_MIB') maxJournalMib = 1024;
  /** How many of a run's calls are out at a time. The others wait their turn. */
  @IntegerSetting('PAWL_PARALLEL_CALLS') parallelCalls = 64;
  /** The time for each try of a tool call. A model call has the rest of the run's time. */
  @IntegerSetting('PAWL_TOOL_TIMEOUT_SECONDS') toolTimeoutSeconds = 60;
  /** How long a replay may make no progress while it holds back a call that it does not know. */
  @IntegerSetting('PAWL_REPLAY_PATIENCE_SECONDS') replayPatienceSeconds = 5;
}
