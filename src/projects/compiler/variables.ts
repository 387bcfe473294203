import { z } from 'zod';
import { secretNamesIn } from '../graph/templates.js';
import { tableBy } from './fields.js';

const MAX_KIB = 32;

/** Names that an agent may not set, and what each of them would change. */
const RESERVED: [RegExp, string][] = [
  [/^(PYTHON.*|__PYVENV_LAUNCHER__)$/, 'how Python starts'],
  [/^(NODE_(?!ENV$).*|UV_THREADPOOL_SIZE|UV_USE_IO_URING)$/, 'how Node starts'],
  [
    /^((LD|MALLOC|GLIBC|GCONV|OPENSSL|LIBMOUNT)_.*|LOCPATH|NLSPATH|NIS_PATH|GETCONF_DIR|TZDIR|BASH_ENV)$/,
    'how programs are loaded',
  ],
  [/^(PAWL_.*|PATH|HOME|PWD|USER|LOGNAME|SHELL|TMPDIR|LANG|LC_ALL|LC_CTYPE)$/, 'what Pawl sets itself'],
  [
    /^((AZURE_)?OPENAI|AZURE|ANTHROPIC|(GOOGLE_)?GEMINI|GOOGLE_GENERATIVE_AI)_(API_KEY|BASE_URL|API_BASE)$|^AZURE_OPENAI_ENDPOINT$/,
    "the way to the Project's providers",
  ],
  [/^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY)$/, 'the placeholder that stands in for the key of a Tool'],
  [
    /^((HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS)|GIT_SSL_CAINFO|HOSTALIASES|LOCALDOMAIN|RES_OPTIONS|RESOLV_HOST_CONF)$/,
    'the way to the gateway',
  ],
];

const NAME_OF_A_SECRET = /(^|_)(TOKEN|SECRET|PASSWORD|(API|ACCESS|SECRET|PRIVATE)_?KEY)$/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@/;
const VOUCH = 'If it is plain text, write it as { literal: ... }.';

const name = z.string().superRefine((given, context) => {
  const changed = RESERVED.find(([names]) => names.test(given))?.[1];
  if (changed) context.addIssue(`${given} cannot be set, because it would change ${changed}. Remove it.`);
  else if (!/^[A-Za-z_]\w{0,127}$/.test(given))
    context.addIssue('The name of a variable is up to 128 letters, digits or "_", and starts with no digit.');
});

const value = z.union(
  [z.string(), z.strictObject({ literal: z.string() })],
  'This must be text, or { literal: text }. Write "" for an empty value.',
);

function faultOf(name: string, text: string): { code: string; message: string } | null {
  if (secretNamesIn(text).length > 0) {
    const message = `An agent's code never sees a secret. Name it in the headers of a Tool, which adds it to each request. ${VOUCH}`;
    return { code: 'SECRET_IN_ENV', message };
  }
  if (!URL_WITH_PASSWORD.test(text) && (!NAME_OF_A_SECRET.test(name) || /^[\d.]*$/.test(text))) return null;
  const message = `This looks like a secret, and a snapshot is kept for good. Give it to a Tool as env:NAME. ${VOUCH}`;
  return { code: 'LITERAL_SECRET', message };
}

/** An Agent's `env`, as the text that its code will find. */
export const variables = tableBy(name, value).transform((given, context) => {
  const texts = Object.entries(given).map(([name, value]): [string, string] => {
    const text = typeof value === 'string' ? value : value.literal;
    const fault = typeof value === 'string' ? faultOf(name, text) : null;
    if (fault) context.addIssue({ code: 'custom', path: [name], message: fault.message, params: fault });
    if (text.includes('\0'))
      context.addIssue({ code: 'custom', path: [name], message: 'A variable cannot hold a NUL.' });
    return [name, text];
  });
  if (Buffer.byteLength(JSON.stringify(texts)) > MAX_KIB * 1024) {
    const message = `These variables are over the limit of ${MAX_KIB} KiB. Put long text in a file of the agent.`;
    context.addIssue({ code: 'custom', message, params: { code: 'LIMIT_EXCEEDED' } });
  }
  return Object.fromEntries(texts);
});
