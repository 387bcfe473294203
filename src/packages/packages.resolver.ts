import { EventEmitter, on } from 'node:events';
import { Args, Mutation, Query, Resolver, Subscription } from '@nestjs/graphql';
import { authorizeAdmin, CurrentCaller, Disconnected, type Caller } from '../access/index.js';
import type { Page } from '../platform/database/index.js';
import { abortable, doc, toPayload, yielded } from '../platform/index.js';
import {
  PackageAllowInput,
  PackageConnection,
  PackagePayload,
  PackageRevokeInput,
  PackagesArgs,
  type PackageType,
} from './package.graphql.js';
import { PackagesService } from './packages.service.js';

@Resolver()
export class PackagesResolver {
  private readonly progress = new EventEmitter();

  constructor(private readonly service: PackagesService) {}

  @Query(() => PackageConnection, doc('The allowlist, by name.'))
  packages(@CurrentCaller() caller: Caller, @Args() args: PackagesArgs): Promise<Page<PackageType>> {
    return this.service.list(caller, args);
  }

  @Mutation(
    () => PackagePayload,
    doc('Allows packages and their closure, and stores their files. Admin only.'),
  )
  packageAllow(
    @CurrentCaller() caller: Caller,
    @Args('input') input: PackageAllowInput,
    @Disconnected() signal?: AbortSignal,
  ): Promise<PackagePayload> {
    const warnings: string[] = [];
    const report = {
      progress: (line: string) => void this.progress.emit(`allow:${input.progressId}`, line),
      warn: (message: string) => void warnings.push(message),
    };
    return toPayload(async () => ({
      packages: await this.service.allow(caller, input, report, signal),
      warnings,
    }));
  }

  @Subscription(
    () => String,
    yielded(
      'What a `packageAllow` with this id is doing on this server. An empty line comes first, once it listens. Admin only.',
    ),
  )
  packageAllowProgress(
    @CurrentCaller() caller: Caller,
    @Args('progressId') id: string,
  ): AsyncIterable<string> {
    authorizeAdmin(caller);
    const { progress } = this;
    return abortable(async function* (signal) {
      const lines = on(progress, `allow:${id}`, { signal });
      yield '';
      for await (const [line] of lines) yield line as string;
    });
  }

  @Mutation(
    () => PackagePayload,
    doc('Blocks a package from new deploys. What is serving stays. Admin only.'),
  )
  packageRevoke(
    @CurrentCaller() caller: Caller,
    @Args('input') input: PackageRevokeInput,
  ): Promise<PackagePayload> {
    return toPayload(async () => ({ packages: await this.service.revoke(caller, input) }));
  }
}
