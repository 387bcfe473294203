import { Field, Int, ObjectType } from '@nestjs/graphql';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** Pawl's API has a type of this name too. The two schemas do not meet. */
@ObjectType()
export class Agent {
  @Field(() => String) team!: string;
}

@Entity('tickets')
@ObjectType()
export class Ticket {
  @PrimaryGeneratedColumn() @Field(() => Int) id!: number;
  @Column('text') @Field(() => String) text!: string;
  @Column('jsonb') @Field(() => Agent) assignee!: Agent;
}
