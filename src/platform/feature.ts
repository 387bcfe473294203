import type { Type } from '@nestjs/common';

/** What a feature hands to the root: its Nest module, its tables, and its part of the API. */
export interface Feature {
  module: Type;
  entities: Type[];
  resolvers: Type[];
  controllers?: Type[];
}
