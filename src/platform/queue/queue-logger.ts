import { Logger } from '@nestjs/common';
import { GraphileLogger } from './graphile-worker.js';

const logger = new Logger('Queue');

/** Keeps only graphile-worker's own troubles. Jobs are logged where their ids are known. */
export const queueLogger = new GraphileLogger(() => (level: string, message: string, meta) => {
  if ((level === 'error' || level === 'warning') && !meta?.job) logger.warn(message);
});
