import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import { Module } from '@nestjs/common';
import { GraphQLModule } from '@nestjs/graphql';
import { TypeOrmModule } from '@nestjs/typeorm';
import { PawlModule } from 'pawl';
import { ReviewedBuilder } from './reviewed-builder.js';
import { Switches, SwitchesModule } from './switches.js';
import { Ticket } from './ticket.js';
import { TicketsResolver } from './tickets.resolver.js';
import { TriageService } from './triage.service.js';

const database = process.env.DATABASE_URL;
if (!database) throw new Error('Set DATABASE_URL to an empty PostgreSQL database.');

/** A help desk with its own tables and its own GraphQL schema. A Pawl agent sorts its tickets. */
@Module({
  imports: [
    TypeOrmModule.forRoot({ type: 'postgres', url: database, autoLoadEntities: true, synchronize: true }),
    TypeOrmModule.forFeature([Ticket]),
    GraphQLModule.forRoot<ApolloDriverConfig>({ driver: ApolloDriver, autoSchemaFile: true }),
    PawlModule.forRootAsync({
      imports: [SwitchesModule],
      inject: [Switches],
      useFactory: (flagSource: Switches) => ({
        database,
        flagSource,
        builder: (standard) => new ReviewedBuilder(standard),
      }),
    }),
  ],
  providers: [TriageService, TicketsResolver],
})
export class AppModule {}
