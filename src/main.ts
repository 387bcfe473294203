import { serve } from './server/index.js';

await serve();
