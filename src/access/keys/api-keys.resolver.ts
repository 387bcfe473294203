import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { doc, toPayload } from '../../platform/index.js';
import type { Caller } from '../caller.js';
import { CurrentCaller } from '../current-caller.js';
import {
  ApiKeyCreateInput,
  ApiKeyPayload,
  ApiKeyRevokeInput,
  ApiKeyType,
  Viewer,
} from './api-key.graphql.js';
import { ApiKeysService } from './api-keys.service.js';

@Resolver()
export class ApiKeysResolver {
  constructor(private readonly service: ApiKeysService) {}

  @Query(() => Viewer, doc('The key that made this request.'))
  viewer(@CurrentCaller() caller: Caller): Viewer {
    return caller;
  }

  @Query(() => [ApiKeyType], doc('Every key, newest first. Admin only.'))
  apiKeys(@CurrentCaller() caller: Caller): Promise<ApiKeyType[]> {
    return this.service.list(caller);
  }

  @Mutation(() => ApiKeyPayload, doc('Makes a key. Admin only.'))
  apiKeyCreate(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ApiKeyCreateInput,
  ): Promise<ApiKeyPayload> {
    return toPayload(() => this.service.create(caller, input));
  }

  @Mutation(() => ApiKeyPayload, doc('Stops a key, and the triggers that it set, at once. Admin only.'))
  apiKeyRevoke(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ApiKeyRevokeInput,
  ): Promise<ApiKeyPayload> {
    return toPayload(async () => ({ apiKey: await this.service.revoke(caller, input) }));
  }
}
