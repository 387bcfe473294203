import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { DomainError } from '../../platform/index.js';
import { RunEventsService, RunsService, type Run } from '../../runs/index.js';
import { Gate } from '../gate.js';
import { whenGone } from '../json-routes.js';
import { sendFrames, type Bookmark, type Frame } from './event-stream.js';

/** Someone who has been allowed to read a run's stream. */
export interface Reader {
  /** What it may know of the run itself. */
  view: (run: Run) => object | Promise<object>;
  /** Throws a `RequestError` once it is no longer allowed. */
  check: () => Promise<unknown>;
}

const stateOf = ({ status, attempt }: Pick<Run, 'status' | 'attempt'>): string => `${status} ${attempt}`;

/** Sends what a run emits, and each change of its status, until it ends. */
@Injectable()
export class RunStreams {
  constructor(
    private readonly gate: Gate,
    private readonly runs: RunsService,
    private readonly events: RunEventsService,
  ) {}

  async send(reply: FastifyReply, run: Run, from: Bookmark | null, reader: Reader): Promise<void> {
    if (from && from.runId !== run.id)
      throw new DomainError('INVALID_INPUT', "Last-Event-ID is from another run's stream.");
    // `EventSource` connects again whenever a stream ends, until it gets this.
    if (from?.position === 'end') return void (await reply.status(204).send());
    const reading = new AbortController();
    const stop = (): void => reading.abort();
    const gone = whenGone(reply);
    gone.addEventListener('abort', stop);
    if (gone.aborted) stop();
    const unwatch = this.gate.watch(reader.check, stop);
    const frames = this.framesOf(run, from?.position ?? 0, reader, reading.signal);
    await sendFrames(reply, frames, reading.signal).finally(unwatch);
  }

  private async *framesOf(
    first: Run,
    after: number,
    { view }: Reader,
    signal: AbortSignal,
  ): AsyncGenerator<Frame> {
    const runId = first.id;
    // The first frame tells a reader which run it has, before anything can be lost.
    yield { event: 'status', bookmark: { runId, position: after }, data: await view(first) };
    let told = stateOf(first);
    for await (const news of this.events.progress(first, after, signal)) {
      if ('position' in news) {
        if (news.replacesFrom !== null) yield { event: 'replace', data: { from: news.replacesFrom } };
        yield { bookmark: { runId, position: news.position }, data: news.value };
      } else if (news.ended || stateOf(news) !== told) {
        const run = await this.runs.load(runId);
        if (!run) return;
        if (news.ended) yield { event: 'end', bookmark: { runId, position: 'end' }, data: await view(run) };
        // If it has moved on since, its values come first.
        else if (run.status === news.status) yield { event: 'status', data: await view(run) };
        told = stateOf(news);
      }
    }
  }
}
