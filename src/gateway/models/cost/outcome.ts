import type { Json } from '../../../platform/index.js';
import type { Endpoint } from '../endpoints.js';

/** What came of a request that may have reached its vendor. */
export interface Outcome {
  /** Null when there is none, or it is not JSON. */
  answer: Json;
  /** The size of what the model wrote. */
  writtenBytes: number;
  /** It broke off, so the vendor may have done more than the answer shows. */
  isCut?: boolean;
}

/** The member of an answer that holds its counts. */
export const usageKeyOf = ({ api }: Endpoint): string => (api === 'gemini' ? 'usageMetadata' : 'usage');
