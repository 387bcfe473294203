import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { doc } from '../platform/index.js';

@ObjectType(doc("One worker's slots for one kind of work."))
export class WorkerLane {
  @Field(() => String, doc('The kind of work, such as "runs" or "builds".')) name!: string;
  @Field(() => Int, doc('How many jobs it can hold at a time.')) slots!: number;
  @Field(() => Int, doc('How many it holds now.')) busy!: number;
}

@ObjectType(doc("All workers' slots for one kind of work, and what waits for them."))
export class Lane extends WorkerLane {
  @Field(() => Int, doc('Jobs that are due and wait for a slot, or for their turn under a limit.'))
  waiting!: number;
}

@ObjectType(doc('Something that a worker does not have. It leaves the work that needs it to the others.'))
export class WorkerLack {
  @Field(() => String, doc('Such as "sandbox:PYTHON", or "key:" and the id of an encryption key.'))
  need!: string;
  @Field(() => String, doc('What is wrong, and how to mend it.')) cause!: string;
}

@ObjectType(doc('A process that builds and runs agents.'))
export class Worker {
  @Field(() => ID, doc('New at each start.')) id!: string;
  @Field(() => String, doc("Its machine's name.")) host!: string;
  @Field(() => Int, doc('Its process id there.')) pid!: number;
  @Field(() => Date, doc('When it started.')) startedAt!: Date;
  @Field(() => Date, doc('Its latest heartbeat.')) seenAt!: Date;
  @Field(() => Boolean, doc('True once it has been told to stop.')) draining!: boolean;
  @Field(() => [WorkerLane], doc('Its slots.')) lanes!: WorkerLane[];
  @Field(() => [WorkerLack], doc('Empty when it can do any of the work.')) lacks!: WorkerLack[];
}
