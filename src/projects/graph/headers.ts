/** What becomes of a header that an agent sends to a tool. */
export type HeaderKind =
  /** It is about the hop to the gateway, or is one of the agent's credentials. No tool gets it. */
  | 'dropped'
  /** It only reports on the client, and is dropped unless `passHeaders` names it. */
  | 'telemetry'
  /** It could make the request another one than was checked. */
  | 'forbidden'
  | 'passed'
  /** It passes if `passHeaders` names it, and is otherwise refused. */
  | 'other';

const anyOf = (...names: string[]): RegExp => new RegExp(`^(${names.join('|')})$`);

const HOP = anyOf(
  'host|connection|keep-alive|te|trailer|transfer-encoding|expect|content-length|accept-encoding',
  'proxy-.*|pawl-.*',
);
const CREDENTIAL = anyOf(
  'authorization|cookie|(x-|x-goog-)?api-?key|x-auth-token|private-token|x-amz-(date|security-token)',
);
const TELEMETRY = anyOf(
  'traceparent|tracestate|baggage|b3|x-b3-.*|sentry-trace|x-datadog-.*|x-amzn-trace-id|x-cloud-trace-context',
  '(x-)?(ms-)?(client-)?(request|correlation)-id|x-stainless-.*|x-stripe-client-.*|amz-sdk-.*',
  'x-amz-user-agent|x-ms-useragent|x-goog-api-client|x-twilio-client|sec-fetch-.*|sec-ch-.*',
  'dnt|priority|upgrade-insecure-requests',
);
const FORBIDDEN = anyOf(
  '(x-)?(http-)?method(-override)?|forwarded|x-forwarded-.*|x-(original|rewrite)-.*|x-host|x-real-ip|upgrade',
);
const PASSED = anyOf(
  'accept(-language|-charset)?|content-(type|language|encoding|disposition|md5|digest)',
  'x-amz-(checksum-.*|sdk-checksum-algorithm|content-sha256|decoded-content-length|trailer)',
  'if-(match|none-match|modified-since|unmodified-since|range)|cache-control|pragma',
  '(.*-)?api-version|(stripe|notion|square|intercom|linkedin|anthropic|x-ms)-version|git-protocol',
  'user-agent|idempotency-key',
);

/** For a name in lower case. */
export function kindOfHeader(name: string): HeaderKind {
  // Some servers read `_` as `-`.
  if (FORBIDDEN.test(name.replaceAll('_', '-'))) return 'forbidden';
  if (HOP.test(name) || CREDENTIAL.test(name)) return 'dropped';
  if (TELEMETRY.test(name)) return 'telemetry';
  return PASSED.test(name) ? 'passed' : 'other';
}
