import { NestFactory } from '@nestjs/core';
import {
  Field,
  GraphQLSchemaBuilderModule,
  GraphQLSchemaFactory,
  ObjectType,
  Query,
  Resolver,
} from '@nestjs/graphql';

it("adds no type to a host's GraphQL schema, whether the host's are declared before or after the import", async () => {
  @ObjectType()
  class Agent {
    @Field(() => String) team!: string;
  }

  await import('../../src/library.js');

  @ObjectType()
  class Run {
    @Field(() => Agent) by!: Agent;
  }

  @Resolver()
  class HostResolver {
    @Query(() => Run) latest() {}
  }

  const app = await NestFactory.createApplicationContext(GraphQLSchemaBuilderModule, { logger: false });
  const schema = await app.get(GraphQLSchemaFactory).create([HostResolver]);
  expect(
    Object.keys(schema.getTypeMap())
      .filter((name) => !name.startsWith('__'))
      .sort(),
  ).toEqual(['Agent', 'Boolean', 'Query', 'Run', 'String']);
});
