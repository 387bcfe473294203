import { Injectable } from '@nestjs/common';
import { Counter, Histogram, Registry } from 'prom-client';

const SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300];

/** What this process counts. No label holds a name that a user chose, so the number of series is bounded. */
@Injectable()
export class Metrics {
  /** Pawl's own, so that an application which embeds it keeps the global one. */
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  readonly jobs = new Counter({
    name: 'pawl_jobs_total',
    help: 'Tries at a job, by how they ended.',
    labelNames: ['task', 'outcome'],
    registers: this.registers,
  });

  readonly jobSeconds = new Histogram({
    name: 'pawl_job_seconds',
    help: 'How long a try at a job held its slot.',
    labelNames: ['task'],
    buckets: SECONDS,
    registers: this.registers,
  });

  readonly takeovers = new Counter({
    name: 'pawl_takeovers_total',
    help: 'Jobs taken from workers that fell silent.',
    registers: this.registers,
  });

  readonly runs = new Counter({
    name: 'pawl_runs_total',
    help: 'Runs that a worker ended, by status and error code.',
    labelNames: ['status', 'code'],
    registers: this.registers,
  });

  readonly requestSeconds = new Histogram({
    name: 'pawl_http_request_seconds',
    help: 'How long an HTTP request took.',
    labelNames: ['route', 'status'],
    buckets: SECONDS,
    registers: this.registers,
  });
}
