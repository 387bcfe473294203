import { Field, Float, InputType, Int, ObjectType } from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import { AgentRef } from '../agents/index.js';
import { doc, maybe, orElse, Payload } from '../platform/index.js';
import { IsRemark } from '../runs/index.js';

@InputType(doc('How to collect.'))
export class GarbageCollectInput {
  @Field(() => Boolean, orElse(false, 'True only reports what would be removed.')) dryRun?: boolean | null;
}

@ObjectType(doc('What retention removed, or would remove.'))
export class GarbageReport {
  @Field(() => Int, doc('Versions that lost their image. They keep their files and their lock.'))
  images!: number;
  @Field(
    () => Int,
    doc('Layers, compiled code and the files and large bodies of runs that are gone, in the blob store.'),
  )
  blobs!: number;
  @Field(() => Float, doc('The size of those blobs.')) bytes!: number;
  @Field(() => Int, doc('Runs past PAWL_KEEP_RUN_DAYS. A workflow counts as one.')) runs!: number;
  @Field(() => Int, doc('Snapshots past PAWL_KEEP_SNAPSHOT_DAYS.')) snapshots!: number;
  @Field(
    () => Boolean,
    doc('True when some blobs were left for a later time, because a build in flight may need them.'),
  )
  deferred!: boolean;
}

@ObjectType(doc('The result of a collection.'))
export class GarbageCollectPayload extends Payload {
  @Field(() => GarbageReport, maybe('What was removed.')) report?: GarbageReport;
}

@InputType(doc('The archived agent to delete.'))
export class AgentDeleteInput extends AgentRef {
  @Field(() => String, maybe('Why, for the change log.')) @IsOptional() @IsRemark() reason?: string | null;
}

@ObjectType(doc('The result of deleting an agent.'))
export class AgentDeletePayload extends Payload {}
