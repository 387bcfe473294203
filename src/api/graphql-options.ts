import type { ApolloServerPlugin } from '@apollo/server';
import { unwrapResolverError } from '@apollo/server/errors';
import { ApolloServerPluginCacheControlDisabled } from '@apollo/server/plugin/disabled';
import { maxDepthRule } from '@escape.tech/graphql-armor-max-depth';
import type { ApolloDriverConfig } from '@nestjs/apollo';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { GqlOptionsFactory } from '@nestjs/graphql';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import {
  execute,
  getOperationAST,
  GraphQLError,
  subscribe,
  type ExecutionArgs,
  type ExecutionResult,
  type GraphQLFormattedError,
} from 'graphql';
import { CloseCode, type Context, type ServerOptions } from 'graphql-ws';
import type { Extra } from 'graphql-ws/use/ws';
import { WebSocketServer } from 'ws';
import type { Caller, RequestContext } from '../access/index.js';
import { MIB, ResponseRoom } from '../platform/index.js';
import { ApiSettings } from './api.settings.js';
import { credentialsOf, type Credentials } from './credentials.js';
import { limitStructure } from './dense-json.js';
import { Gate } from './gate.js';
import { idempotencyPlugin } from './idempotency.js';
import { whenGone } from './json-routes.js';
import { withMaskedCallbacks } from './masked-callbacks.js';
import { toPublicError } from './public-error.js';
import { withinRoom, withResponseLimit } from './response-limit.js';

/** Nest drops an upgrade at another path that is unanswered for this long, and a local run's waits for its key's check. */
const OTHER_UPGRADES_MS = 30_000;
const PATH = '/graphql';
const MAX_TOKENS = 100_000;

@Injectable()
export class GraphQLOptions implements GqlOptionsFactory<ApolloDriverConfig> {
  private readonly callers = new WeakMap<FastifyRequest, Caller>();

  constructor(
    private readonly gate: Gate,
    private readonly settings: ApiSettings,
    private readonly host: HttpAdapterHost,
  ) {}

  createGqlOptions(): Omit<ApolloDriverConfig, 'driver'> {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    // The key is checked before the body is read, so a stranger cannot make the server parse anything.
    server.addHook('onRequest', async (request, reply) => {
      if (request.routeOptions.url !== PATH) return;
      void reply.header('cache-control', 'no-store');
      this.callers.set(request, await this.gate.admit(credentialsOf(request.headers)));
    });
    const maxStructure = (this.settings.maxRequestMib * MIB) / 16;
    server.addHook('preParsing', async ({ routeOptions, headers }, _, body) => {
      const isSmall = Number(headers['content-length']) <= maxStructure;
      return routeOptions.url !== PATH || isSmall ? body : limitStructure(body, maxStructure);
    });
    return {
      path: PATH,
      autoSchemaFile: true,
      sortSchema: true,
      transformSchema: (schema) => withMaskedCallbacks(withResponseLimit(schema)),
      graphiql: false,
      introspection: true,
      includeStacktraceInErrorResponses: false,
      autoTransformHttpErrors: false,
      persistedQueries: false,
      parseOptions: { maxTokens: MAX_TOKENS },
      validationRules: [this.depthRule()],
      // Apollo's cache control would wrap every field, only to find that nothing may be cached.
      plugins: [this.limitsPlugin(), idempotencyPlugin(this.gate), ApolloServerPluginCacheControlDisabled()],
      formatError,
      context: (request: FastifyRequest, reply: FastifyReply) => this.contextOf(request, reply),
      subscriptions: {
        'graphql-ws': { ...this.socketOptions(), unclaimedUpgradeTimeout: OTHER_UPGRADES_MS },
      },
    };
  }

  private contextOf(request: FastifyRequest, reply: FastifyReply): RequestContext {
    return {
      caller: this.callers.get(request) as Caller,
      room: this.newRoom(),
      disconnected: whenGone(reply),
    };
  }

  private newRoom(): ResponseRoom {
    return new ResponseRoom(this.settings.maxResponseMib);
  }

  private depthRule(): ReturnType<typeof maxDepthRule> {
    const message = `This request is nested past the limit of ${this.settings.maxDepth}.`;
    return maxDepthRule({
      n: this.settings.maxDepth,
      flattenFragments: true,
      propagateOnRejection: false,
      onReject: [(context) => context?.reportError(new GraphQLError(message))],
    });
  }

  private limitsPlugin(): ApolloServerPlugin<RequestContext> {
    return {
      requestDidStart: () =>
        Promise.resolve({
          didResolveOperation: ({ schema, document, request, operationName }) =>
            asGraphQLError(() =>
              this.gate.assertAffordable({
                schema,
                document,
                operationName,
                variableValues: request.variables,
              }),
            ),
          willSendResponse: async ({ response: { body }, contextValue, operation }) => {
            if (body.kind === 'single')
              body.singleResult = withinRoom(contextValue.room, body.singleResult, operation);
          },
        }),
    };
  }

  /** The key is checked again for each operation, and the socket is closed when it is revoked. */
  private socketOptions(): Partial<ServerOptions> & { server: WebSocketServer } {
    const credentialsIn = ({ connectionParams, extra }: Context): Credentials =>
      credentialsOf((extra as Extra).request.headers, connectionParams);
    const admit = (connection: Context): Promise<Caller> => this.gate.admit(credentialsIn(connection));
    const onConnect = (connection: Context): Promise<boolean> => {
      const { socket } = connection.extra as Extra;
      const end = (): void =>
        socket.close(CloseCode.Forbidden, 'The key was revoked, or the session has ended.');
      socket.once(
        'close',
        this.gate.watch(() => this.gate.authenticate(credentialsIn(connection)), end),
      );
      return admit(connection).then(Boolean, () => false);
    };
    const guarded =
      <Result>(run: (args: ExecutionArgs, context: RequestContext) => Result) =>
      (args: ExecutionArgs): Promise<Awaited<Result> | ExecutionResult> =>
        asGraphQLError(async () => {
          const caller = await admit(args.contextValue as Context);
          this.gate.assertAffordable(args);
          const context = { caller, room: this.newRoom() };
          return await run({ ...args, contextValue: context }, context);
        }).catch((error: GraphQLError) => ({ errors: [error] }));
    return {
      server: new WebSocketServer({ noServer: true, maxPayload: MIB }),
      onConnect,
      context: (connection) => connection,
      execute: guarded(async (args, { room }) =>
        withinRoom(room, await execute(args), getOperationAST(args.document, args.operationName)),
      ),
      subscribe: guarded((args, context) => this.subscribe(args, context)),
    };
  }

  /** Each event is a response of its own. What is thrown between two passes no formatter on its way to the client. */
  private async subscribe(args: ExecutionArgs, context: RequestContext): ReturnType<typeof subscribe> {
    const events = await subscribe(args);
    if (!('next' in events)) return events;
    const next = events.next.bind(events);
    return Object.assign(events, {
      next: async () => {
        context.room = this.newRoom();
        const event = await asGraphQLError(next);
        return event.done ? event : { value: withinRoom(context.room, event.value) };
      },
    });
  }
}

async function asGraphQLError<T>(work: () => T): Promise<Awaited<T>> {
  try {
    return await work();
  } catch (error) {
    const { status, code, message } = toPublicError(error);
    throw new GraphQLError(message, { extensions: { code, ...(status < 500 && { http: { status } }) } });
  }
}

/** GraphQL's own errors are about the request, and pass as they are. */
function formatError(formatted: GraphQLFormattedError, error: unknown): GraphQLFormattedError {
  const cause = unwrapResolverError(error);
  if (cause instanceof GraphQLError) return formatted;
  const { code, message } = toPublicError(cause);
  return { ...formatted, message, extensions: { code } };
}
