import { BadRequestException } from '@nestjs/common';
import { Args, Int, Mutation, Query, Resolver } from '@nestjs/graphql';
import { InjectRepository } from '@nestjs/typeorm';
import { DomainError } from 'pawl';
import { Repository } from 'typeorm';
import { Ticket } from './ticket.js';
import { TriageService } from './triage.service.js';

/** It has no sign-in, and so listens on loopback only. A real one decides here who may change the rules. */
@Resolver()
export class TicketsResolver {
  constructor(
    @InjectRepository(Ticket) private readonly repository: Repository<Ticket>,
    private readonly triage: TriageService,
  ) {}

  @Query(() => [Ticket])
  tickets(): Promise<Ticket[]> {
    return this.repository.find({ order: { id: 'ASC' } });
  }

  @Mutation(() => Ticket)
  async ticketOpen(@Args('text') text: string): Promise<Ticket> {
    return this.repository.save({ text, assignee: { team: await this.triage.teamFor(text) } });
  }

  @Mutation(() => Int, { nullable: true })
  rulesChange(@Args('code') code: string): Promise<number | null> {
    return this.triage.changeRules(code).catch((error: unknown) => {
      throw error instanceof DomainError ? new BadRequestException(error.message) : error;
    });
  }
}
