import { AsyncLocalStorage } from 'node:async_hooks';
import { ConsoleLogger, type LogLevel } from '@nestjs/common';
import { trace } from '@opentelemetry/api';

type Line = Parameters<ConsoleLogger['getJsonLogObject']>;

// It slows every promise in the process, so it exists only once somebody will read it.
let subject: AsyncLocalStorage<object> | undefined;

/** Adds these fields to each JSON line that is logged during `work`. */
export function logAbout<T>(fields: object, work: () => T): T {
  return subject ? subject.run(fields, work) : work();
}

/** One JSON object a line, with the ids of the job and the trace that it belongs to. */
export class JsonLogger extends ConsoleLogger {
  constructor(logLevels: LogLevel[]) {
    super({ json: true, flattenParams: true, logLevels });
    subject ??= new AsyncLocalStorage();
  }

  protected override getJsonLogObject(...line: Line): ReturnType<ConsoleLogger['getJsonLogObject']> {
    const about = { ...subject?.getStore(), traceId: trace.getActiveSpan()?.spanContext().traceId };
    return { ...super.getJsonLogObject(...line), ...about };
  }
}
