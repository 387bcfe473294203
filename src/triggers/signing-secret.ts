import { randomBytes } from 'node:crypto';

/** In the Standard Webhooks form. GitHub takes any text, so it serves there too. */
export const generateSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;
