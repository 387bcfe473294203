import { IsOptional, IsUrl } from 'class-validator';
import { IntegerSetting, TextSetting } from '../platform/index.js';

export class RunSettings {
  /** The size of a run's params, or of a workflow's input. */
  @IntegerSetting('PAWL_MAX_PARAMS_MIB') maxParamsMib = 1;
  /** The size of a run's output. */
  @IntegerSetting('PAWL_MAX_OUTPUT_MIB') maxOutputMib = 4;
  /** The size of a run's log. Of a longer one, the start and the end are kept. */
  @IntegerSetting('PAWL_MAX_LOG_MIB') maxLogMib = 16;
  /** The size of a file that is uploaded or attached, and of all the files among one run's params. */
  @IntegerSetting('PAWL_MAX_FILE_MIB') maxFileMib = 1024;
  /** The size of all the files that one run attaches. */
  @IntegerSetting('PAWL_MAX_ATTACHED_MIB') maxAttachedMib = 4096;
  /** How many processes and threads a run may have. */
  @IntegerSetting('PAWL_RUN_PROCESSES', 16) processes = 128;
  /** The size of a run's `/tmp`, and the room that its working folder has for new files. */
  @IntegerSetting('PAWL_RUN_SCRATCH_MIB') scratchMib = 512;
  /** The most runs that one worker holds at a time. Without it, a worker takes as many as its memory and processors have room for. */
  @IntegerSetting('PAWL_RUN_SLOTS') @IsOptional() slots?: number;
  /** How many children a run and all below it may start. */
  @IntegerSetting('PAWL_MAX_CHILDREN') maxChildren = 10_000;
  /** Where the outside reaches Pawl, for callback URLs and the links in notifications. Workers need it too. A server that listens only on loopback uses its own address. */
  @TextSetting('PAWL_PUBLIC_URL')
  @IsUrl(
    {
      protocols: ['http', 'https'],
      require_protocol: true,
      require_tld: false,
      allow_query_components: false,
      allow_fragments: false,
    },
    { message: 'PAWL_PUBLIC_URL takes a URL such as https://pawl.example.com.' },
  )
  publicUrl?: string;
}
