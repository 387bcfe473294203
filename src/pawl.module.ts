import {
  Module,
  type Abstract,
  type DynamicModule,
  type FactoryProvider,
  type ModuleMetadata,
} from '@nestjs/common';
import { MIGRATIONS } from '../migrations/index.js';
import { Builder } from './builds/index.js';
import { ENTITIES, FEATURES } from './features.js';
import { FlagSource } from './flags/index.js';
import {
  DomainError,
  OptionsSlot,
  PlatformModule,
  type PlatformOptions,
  type Replacement,
  type Variables,
} from './platform/index.js';
import { Workers } from './platform/queue/index.js';
import { Sandbox } from './sandbox/index.js';

export interface PawlOptions {
  /** A PostgreSQL URL. Pawl opens its own connections, and keeps to its own schemas. */
  database: string;
  /** Whether this process builds and runs agents. Default: true. */
  worker?: boolean;
  /** Whether it applies pending migrations at boot. Default: true. */
  migrate?: boolean;
  /** Where settings are read from. Default: `process.env`. */
  variables?: Variables;
  /** Each seam takes a replacement, or a function that makes one from the standard provider. */
  builder?: Replacement<Builder>;
  sandbox?: Replacement<Sandbox>;
  flagSource?: Replacement<FlagSource>;
}

export interface PawlAsyncOptions extends Pick<ModuleMetadata, 'imports'> {
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<PawlOptions>['useFactory'];
}

const modules = FEATURES.map(({ module }) => module);

/** All of Pawl but its API. Configure it once. Any other module imports the plain class, to inject the services. */
@Module({ imports: [PlatformModule, ...modules], exports: modules })
export class PawlModule {
  static forRoot(options: PawlOptions): DynamicModule {
    return this.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, inject = [], useFactory }: PawlAsyncOptions): DynamicModule {
    const fillSlot = {
      provide: Symbol('PAWL_OPTIONS'),
      inject: [OptionsSlot, ...inject],
      useFactory: async (slot: OptionsSlot, ...injected: unknown[]) =>
        slot.fill(withDefaults(await useFactory(...injected))),
    };
    return { module: PawlModule, imports, providers: [fillSlot, Workers] };
  }
}

function withDefaults(options: PawlOptions): PlatformOptions {
  // With no URL, the driver would connect to whichever database its defaults name, and migrate that.
  if (!options.database)
    throw new DomainError('BAD_SETTING', 'PawlModule needs `database`, a PostgreSQL URL.');
  return {
    databaseUrl: options.database,
    entities: ENTITIES,
    migrations: MIGRATIONS,
    migrate: options.migrate ?? true,
    worker: options.worker ?? true,
    variables: options.variables ?? process.env,
    replacements: new Map<Abstract<unknown>, unknown>([
      [Builder, options.builder],
      [Sandbox, options.sandbox],
      [FlagSource, options.flagSource],
    ]),
  };
}
