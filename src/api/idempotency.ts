import { HeaderMap, type ApolloServerPlugin, type GraphQLResponse } from '@apollo/server';
import { Logger } from '@nestjs/common';
import { OperationTypeNode } from 'graphql';
import type { Claim, RequestContext } from '../access/index.js';
import type { Gate } from './gate.js';
import { toPublicError } from './public-error.js';

type Answer = GraphQLResponse['body'];

const logger = new Logger('Api');

/** A mutation that comes again with the same `Idempotency-Key` gets its first answer, and is not run. */
export function idempotencyPlugin(gate: Gate): ApolloServerPlugin<RequestContext> {
  return {
    requestDidStart: ({ request: { http, query, variables, operationName }, contextValue }) => {
      const key = http?.headers.get('idempotency-key');
      if (!http || !key) return Promise.resolve();
      let claim: Claim<Answer> | undefined;
      return Promise.resolve({
        responseForOperation: async ({ operation }) => {
          if (operation?.operation !== OperationTypeNode.MUTATION) return null;
          try {
            const request = { query, variables, operationName };
            claim = await gate.claim<Answer>(Object.fromEntries(http.headers), key, request);
          } catch (error) {
            const { status, code, message } = toPublicError(error);
            const singleResult = { errors: [{ message, extensions: { code } }] };
            return { http: { status, headers: new HeaderMap() }, body: { kind: 'single', singleResult } };
          }
          // Its sender may come back for the answer, so a wait goes on when the connection is lost.
          contextValue.disconnected = undefined;
          return 'answer' in claim ? { http: { headers: new HeaderMap() }, body: claim.answer } : null;
        },
        willSendResponse: async ({ response }) => {
          // The change is made, and its answer is worth more than a receipt for it.
          if (claim && 'keep' in claim) await claim.keep(response.body).catch((error) => logger.error(error));
        },
      });
    },
  };
}
