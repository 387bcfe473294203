import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/index.js';
import type { Page } from '../platform/database/index.js';
import { doc, toPayload } from '../platform/index.js';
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
  ): Promise<PackagePayload> {
    return toPayload(async () => ({ packages: await this.service.allow(caller, input) }));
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
