import { Logger } from '@nestjs/common';
import { Logger as GraphileLogger } from 'graphile-worker';

const logger = new Logger('Queue');

/** graphile-worker reports every job. Only its troubles are worth a line. */
export const queueLogger = new GraphileLogger(() => (level: string, message: string) => {
  if (level === 'error') logger.error(message);
  if (level === 'warning') logger.warn(message);
});
