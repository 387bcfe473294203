import { Inject, type Provider, type Type } from '@nestjs/common';
import type { ObjectLiteral } from 'typeorm';
import { Database } from './database.js';

// @nestjs/typeorm keeps its connection in a global module, and finds repositories by an entity's name. Either would
// reach into a host application, so here an entity's class is the token of its repository.

export const InjectRepository = (entity: Type): ParameterDecorator => Inject(entity);

export const provideRepositories = (...entities: Type<ObjectLiteral>[]): Provider[] =>
  entities.map((entity) => ({
    provide: entity,
    inject: [Database],
    useFactory: (database: Database) => database.repository(entity),
  }));
