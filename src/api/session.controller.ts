import type { IncomingHttpHeaders } from 'node:http';
import { Controller, Delete, Header, Headers, HttpCode, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { SessionsService } from '../access/index.js';
import { bearerOf, credentialsOf, splitSession } from './credentials.js';
import { signInPath } from './dashboard.js';

/** Everything here is asked for by a header, which a page on another site cannot add. */
@Controller('session')
export class SessionController {
  constructor(private readonly sessions: SessionsService) {}

  @Post()
  @Header('cache-control', 'no-store')
  async signIn(
    @Headers() headers: IncomingHttpHeaders,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ proof: string; actor: string }> {
    const link = headers['x-pawl-link'];
    const ticket = await (typeof link === 'string'
      ? this.sessions.openByLink(link)
      : this.sessions.open(bearerOf(headers.authorization)));
    const { cookie, proof } = splitSession(ticket, headers);
    reply.header('set-cookie', cookie);
    return { proof, actor: ticket.actor };
  }

  @Delete()
  @HttpCode(204)
  async signOut(
    @Headers() headers: IncomingHttpHeaders,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    const { session } = credentialsOf(headers);
    if (session === undefined) return;
    await this.sessions.close(session);
    reply.header('set-cookie', splitSession({ token: '', expiresAt: new Date(0) }, headers).cookie);
  }

  /** It takes a key and no session, so that a session cannot outlive its time. */
  @Post('link')
  @Header('cache-control', 'no-store')
  async link(@Headers('authorization') authorization?: string): Promise<{ path: string; expiresAt: Date }> {
    const link = await this.sessions.createLink(bearerOf(authorization));
    return { path: signInPath(link), expiresAt: link.expiresAt };
  }
}
