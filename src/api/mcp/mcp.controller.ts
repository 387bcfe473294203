import { Server } from '@modelcontextprotocol/server';
import { Controller, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { authorize, Scope } from '../../access/index.js';
import { answerMcp } from '../../gateway/index.js';
import { joinHeaders } from '../../platform/http/index.js';
import { DomainError } from '../../platform/index.js';
import { ApiSettings } from '../api.settings.js';
import { credentialsOf } from '../credentials.js';
import { Gate } from '../gate.js';
import { takeJson, whenGone } from '../json-routes.js';
import { toPublicError } from '../public-error.js';
import { RunTools, type ToolUser } from './run-tools.js';

const PATH = '/mcp';

/** An MCP server that keeps no session, so that any of Pawl's servers can take any request. */
@Controller()
export class McpController implements OnModuleInit {
  private readonly users = new WeakMap<FastifyRequest, ToolUser>();

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly settings: ApiSettings,
    private readonly gate: Gate,
    private readonly tools: RunTools,
  ) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register((scope, _, done) => {
      takeJson(scope, this.settings);
      scope.addHook('onRequest', (request, reply) => this.admit(request, reply));
      scope.post(PATH, (request, reply) => this.answer(request, reply));
      // This is how a server says that it has no stream of its own, and no session to end.
      scope.route({
        method: ['GET', 'DELETE'],
        url: PATH,
        handler: (_, reply) => reply.status(405).header('allow', 'POST').send(),
      });
      done();
    });
  }

  private async admit(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const caller = await this.gate.admit(credentialsOf(request.headers));
    const named = (request.query as { environment?: string | string[] }).environment?.toString();
    const environment = authorize(caller, Scope.RUN, named);
    this.users.set(request, { caller, environment, gone: whenGone(reply) });
  }

  private async answer(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    // A batch would start many runs, and count as one request.
    if (Array.isArray(request.body)) throw new DomainError('BAD_BODY', 'Send one message in each request.');
    const user = this.users.get(request) as ToolUser;
    const server = new Server({ name: 'pawl', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', async () => ({
      tools: await this.tools.list(user).catch(masked),
    }));
    server.setRequestHandler('tools/call', ({ params }) => this.tools.call(user, params));
    try {
      const head = new Request(`http://pawl${PATH}`, {
        method: 'POST',
        headers: joinHeaders(request.headers),
      });
      const response = await answerMcp(server, head, request.body ?? null);
      const body = Buffer.from(await response.arrayBuffer());
      void reply.status(response.status).headers(Object.fromEntries(response.headers)).send(body);
      return await reply;
    } finally {
      await server.close();
    }
  }
}

function masked(error: unknown): never {
  throw new Error(toPublicError(error).message);
}
