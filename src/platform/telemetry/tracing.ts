import { context, propagation, SpanStatusCode, trace, type Attributes, type Span } from '@opentelemetry/api';

// Until a provider is registered, by `pawl serve` or by an application that embeds Pawl, all of this does nothing.

/** A span under the current one, or under a W3C `traceparent` that came with a request or a job. */
export function startSpan<T>(
  name: string,
  attributes: Attributes,
  traceparent: unknown,
  use: (span: Span) => T,
): T {
  const parent = traceparent ? propagation.extract(context.active(), { traceparent }) : context.active();
  return trace.getTracer('pawl').startActiveSpan(name, { attributes }, parent, use);
}

export function traced<T>(
  name: string,
  attributes: Attributes,
  work: () => Promise<T>,
  traceparent?: unknown,
): Promise<T> {
  return startSpan(name, attributes, traceparent, async (span) => {
    try {
      return await work();
    } catch (error) {
      // Only the fact: an error's message may quote a user's data.
      span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}

/** Lets the job of an event go on with the trace that published it. */
export function withTraceParent<Event extends object>(event: Event): Event {
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent ? { ...event, traceparent: carrier.traceparent } : event;
}
