import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import type { Page } from '../../platform/database/index.js';
import { doc, toPayload } from '../../platform/index.js';
import type { Caller } from '../caller.js';
import { EnvironmentPageArgs } from '../changes/changes.resolver.js';
import { CurrentCaller } from '../current-caller.js';
import type { Secret } from './secret.entity.js';
import {
  SecretConnection,
  SecretDeleteInput,
  SecretPayload,
  SecretSetInput,
  SecretsImportInput,
  SecretsImportPayload,
  SecretsRotatePayload,
} from './secret.graphql.js';
import { SecretsService } from './secrets.service.js';

@Resolver()
export class SecretsResolver {
  constructor(private readonly service: SecretsService) {}

  @Query(() => SecretConnection, doc("An environment's secrets by name, without their values."))
  secrets(@CurrentCaller() caller: Caller, @Args() args: EnvironmentPageArgs): Promise<Page<Secret>> {
    return this.service.list(caller, args);
  }

  @Mutation(() => SecretPayload, doc('Stores a secret. The next call that names it uses it. Needs APPLY.'))
  secretSet(@CurrentCaller() caller: Caller, @Args('input') input: SecretSetInput): Promise<SecretPayload> {
    return toPayload(() => this.service.set(caller, input).then(() => ({})));
  }

  @Mutation(() => SecretsImportPayload, doc('Stores the values of a `.env` file as secrets. Needs APPLY.'))
  async secretsImport(
    @CurrentCaller() caller: Caller,
    @Args('input') input: SecretsImportInput,
  ): Promise<SecretsImportPayload> {
    return {
      added: [],
      replaced: [],
      skipped: [],
      ...(await toPayload(() => this.service.import(caller, input))),
    };
  }

  @Mutation(() => SecretPayload, doc('Deletes a secret. Needs APPLY.'))
  secretDelete(
    @CurrentCaller() caller: Caller,
    @Args('input') input: SecretDeleteInput,
  ): Promise<SecretPayload> {
    return toPayload(() => this.service.delete(caller, input).then(() => ({})));
  }

  @Mutation(() => SecretsRotatePayload, doc('Encrypts every secret again with the current key. Admin only.'))
  async secretsRotate(@CurrentCaller() caller: Caller): Promise<SecretsRotatePayload> {
    return { ...(await this.service.rotate(caller)), userErrors: [] };
  }
}
