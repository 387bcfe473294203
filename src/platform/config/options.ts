import { Injectable, type Abstract, type FactoryProvider, type Provider, type Type } from '@nestjs/common';
import type { DataSourceOptions } from 'typeorm';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface PlatformOptions {
  databaseUrl: string;
  entities: Type[];
  migrations: NonNullable<DataSourceOptions['migrations']>;
  migrate: boolean;
  worker: boolean;
  variables: Variables;
  /** What the host application puts in place of a seam's default. */
  replacements: ReadonlyMap<Abstract<unknown>, unknown>;
}

export const PLATFORM_OPTIONS = Symbol('PLATFORM_OPTIONS');

/**
 * Carries the root module's options down to the modules that it imports.
 * Nest's usual way to do that is a global module, which would leak into the host application.
 */
@Injectable()
export class OptionsSlot {
  fill!: (options: PlatformOptions) => void;
  readonly filled = new Promise<PlatformOptions>((resolve) => (this.fill = resolve));
}

export type Replacement<T> = T | ((standard: T) => T);

/** Provides a seam: the host's replacement if it gave one, and otherwise the default. */
export function provideSeam<T>(seam: Abstract<T>, fallback: Type<T> | FactoryProvider<T>): Provider[] {
  return [
    fallback,
    {
      provide: seam,
      inject: [PLATFORM_OPTIONS, 'provide' in fallback ? fallback.provide : fallback],
      useFactory: (options: PlatformOptions, standard: T) => {
        const given = options.replacements.get(seam) ?? standard;
        return typeof given === 'function' ? (given as (standard: T) => T)(standard) : given;
      },
    },
  ];
}
