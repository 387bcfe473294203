// Prints the GraphQL schema that the built resolvers define.
import { NestFactory } from '@nestjs/core';
import { GraphQLSchemaBuilderModule, GraphQLSchemaFactory } from '@nestjs/graphql';
import { lexicographicSortSchema, printSchema } from 'graphql';
import { FEATURES } from '../dist/src/features.js';

const app = await NestFactory.createApplicationContext(GraphQLSchemaBuilderModule, { logger: ['error'] });
const schema = await app.get(GraphQLSchemaFactory).create(FEATURES.flatMap(({ resolvers }) => resolvers));
console.log(printSchema(lexicographicSortSchema(schema)));
