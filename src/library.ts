// The package's entry point. The order matters: the first import notes which GraphQL types are the host's.
import { hideTypesLoadedSince } from './host-schema.js';

export * from './index.js';

hideTypesLoadedSince();
