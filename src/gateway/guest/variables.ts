const PLACEHOLDER_KEY = 'pawl-adds-the-real-key';

/** Points the vendors' SDKs at the gateway. They are the same for every run, and hold no secret. */
export function gatewayVariables(origin: string): Record<string, string> {
  return {
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_KEY: PLACEHOLDER_KEY,
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: PLACEHOLDER_KEY,
    AWS_ACCESS_KEY_ID: PLACEHOLDER_KEY,
    AWS_SECRET_ACCESS_KEY: PLACEHOLDER_KEY,
  };
}
