import { HttpError, type HttpRequest, type HttpResponse } from '../../platform/http/index.js';
import type { TokenRecord } from '../secrets/token-record.js';

export interface Issued {
  accessToken: string;
  lifeSeconds?: number;
  /** The one to use next time. */
  refreshToken?: string;
}

export type Post = (request: Pick<HttpRequest, 'url' | 'headers' | 'body'>) => Promise<HttpResponse>;

/** A service that gives access tokens, with all that it is to be asked with. */
export interface Issuer {
  /** A digest of those terms. */
  purpose: string;
  /** The one that the user stored, from which all later ones descend. */
  firstRefreshToken?: string;
  issue(post: Post, refreshToken?: string): Promise<Issued>;
}

/** Which token is wanted, and where it is kept. */
export interface TokenNeed {
  record: string;
  issuer: Issuer;
  /** One that the tool has refused. */
  refused?: string;
}

export type RenewToken = (need: TokenNeed) => Promise<TokenRecord>;

/** The call itself has not left, so it is safe to try again, whatever became of the request for its token. */
export const noToken = (cause: string): HttpError =>
  new HttpError('UNREACHABLE', `The call was not sent, since no token could be had for it. ${cause}`);
