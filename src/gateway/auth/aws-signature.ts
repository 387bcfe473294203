import { createHash, createHmac, type BinaryLike, type Hash } from 'node:crypto';
import type { HttpRequest } from '../../platform/http/index.js';
import { isS3, type HttpAuth } from '../../projects/index.js';
import { callError } from '../call.js';
import { isAwsChunked, unframe } from '../requests/aws-chunked.js';
import type { Credentials } from '../secrets/credentials.js';

type Settings = Extract<HttpAuth, { type: 'awsSigV4' }>;

/** Those that AWS wants signed, and that nothing on the way changes. */
const SIGNED = /^(x-amz-.*|content-(type|md5|encoding))$/;

/** The request with Pawl's signature. Its path, query and content stay as they are. */
export async function signForAws(
  settings: Settings,
  given: HttpRequest,
  credentials: Credentials,
): Promise<HttpRequest> {
  const { SignatureV4 } = await import('@smithy/signature-v4');
  const { service, region, accessKeyId, secretAccessKey, sessionToken } = settings;
  const { digest, ...request } = await withPlainBody(given);
  const { method, url, headers = {} } = request;
  const [path = ''] = (request.target ?? url.pathname).split('?', 1);
  const signer = new SignatureV4({
    service,
    region,
    credentials: {
      accessKeyId: credentials.header(accessKeyId),
      secretAccessKey: credentials.header(secretAccessKey),
      sessionToken: sessionToken && credentials.header(sessionToken),
    },
    sha256: Sha256,
    uriEscapePath: !isS3(settings),
  });
  const signed = await signer.sign({
    method,
    protocol: url.protocol,
    hostname: url.hostname,
    path: isS3(settings) ? canonicalKey(path) : path,
    query: Object.fromEntries(
      [...url.searchParams.keys()].map((name) => [name, url.searchParams.getAll(name)]),
    ),
    headers: {
      ...Object.fromEntries(Object.entries(headers).filter(([name]) => SIGNED.test(name))),
      host: url.host,
      'x-amz-content-sha256': digest,
    },
  });
  const { host: _, ...added } = signed.headers;
  // S3 compresses nothing by itself. An object that was stored compressed has to match its checksum.
  return { ...request, headers: { ...headers, ...added }, undecoded: isS3(settings) };
}

/** Chunks are taken apart, and their checksum becomes a header: some S3 servers would store the framing as content. */
async function withPlainBody(request: HttpRequest): Promise<HttpRequest & { digest: string }> {
  const { headers = {}, body: given = '' } = request;
  const body = typeof given === 'string' ? Buffer.from(given) : given;
  if (!headers['x-amz-content-sha256']?.startsWith('STREAMING-')) {
    const hash = createHash('sha256');
    for await (const chunk of Buffer.isBuffer(body) ? [body] : body) hash.update(chunk);
    return { ...request, digest: hash.digest('hex') };
  }
  const upload = isAwsChunked(headers) && (await unframe(body));
  const {
    'x-amz-trailer': _,
    'x-amz-decoded-content-length': length,
    'content-encoding': codings = '',
    ...others
  } = headers;
  if (!upload || (length && Number(length) !== upload.content.length)) {
    const message =
      "The body's chunks are signed, or do not add up to its length. Have the SDK send it in one piece.";
    throw callError('ARGUMENTS_INVALID', message);
  }
  const coding = codings
    .split(/\s*,\s*/)
    .filter((each) => each !== 'aws-chunked')
    .join(', ');
  return {
    ...request,
    headers: { ...others, ...upload.checksum, ...(coding && { 'content-encoding': coding }) },
    body: upload.content,
    digest: upload.digest,
  };
}

/** S3 checks the signature against the key in one spelling, whichever was sent. */
function canonicalKey(path: string): string {
  return path.replace(/%([\da-f]{2})|[^\w.~/-]/gi, (text, hex?: string) => {
    const code = hex ? parseInt(hex, 16) : text.charCodeAt(0);
    const character = String.fromCharCode(code);
    return /[\w.~/-]/.test(character) ? character : `%${code.toString(16).toUpperCase().padStart(2, '0')}`;
  });
}

class Sha256 {
  private readonly hash: Pick<Hash, 'digest'> & { update(data: BinaryLike): unknown };

  constructor(secret?: unknown) {
    this.hash = secret ? createHmac('sha256', secret as BinaryLike) : createHash('sha256');
  }

  update(data: unknown): void {
    this.hash.update(data as BinaryLike);
  }

  async digest(): Promise<Uint8Array> {
    return this.hash.digest();
  }
}
