import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Ticket } from '../access/index.js';

const BASE = '/dashboard';
/** No environment can have this name. */
const ASSETS = '_assets';
/** Vite puts this wherever the page needs the response's nonce. */
const NONCE_PLACEHOLDER = '__NONCE__';
/** `dist/dashboard`, whether this file runs from `src` or from `dist/src`. */
const FOLDER = join(
  import.meta.dirname,
  '..',
  '..',
  import.meta.filename.endsWith('.ts') ? 'dist' : '',
  'dashboard',
);

/** The token is in the fragment, which reaches no access log and no link preview. */
export const signInPath = ({ token }: Ticket): string => `${BASE}/#link=${token}`;

/** The nonce lets the component library and the editor add their style sheets. */
const policyWith = (nonce: string): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

/** Serves the built dashboard. Its files are public, and all that it shows comes from the API. */
@Injectable()
export class Dashboard implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    for (const path of ['/', BASE]) server.get(path, (_, reply) => reply.redirect(`${BASE}/`));
    if (!existsSync(FOLDER)) {
      server.get(`${BASE}/*`, (_, reply) =>
        reply
          .status(503)
          .send('The dashboard is not built. Run "npm run build", and start the server again.'),
      );
      return;
    }
    server.get(`${BASE}/*`, (_, reply) => sendPage(reply));
    // Each file's name holds its hash.
    server.register(fastifyStatic, {
      root: join(FOLDER, ASSETS),
      prefix: `${BASE}/${ASSETS}/`,
      preCompressed: true,
      immutable: true,
      maxAge: '1y',
      setHeaders: (reply) => void reply.header('x-content-type-options', 'nosniff'),
    });
  }
}

async function sendPage(reply: FastifyReply): Promise<FastifyReply> {
  const nonce = randomBytes(16).toString('base64');
  const page = await readFile(join(FOLDER, 'index.html'), 'utf8');
  return reply
    .type('text/html; charset=utf-8')
    .headers({
      'content-security-policy': policyWith(nonce),
      'cache-control': 'no-store',
      'cross-origin-opener-policy': 'same-origin',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    })
    .send(page.replaceAll(NONCE_PLACEHOLDER, nonce));
}
