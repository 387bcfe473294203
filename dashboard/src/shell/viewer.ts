import { createContext, use } from 'react';
import type { Scope } from '../api/graphql';

export interface Viewer {
  actor: string;
  isAdmin: boolean;
  can: (scope: Scope) => boolean;
  /** The one on the screen. */
  environment: string;
  environments: string[];
  /** Whether saves become versions. */
  flag: { name: string; enabled: boolean; locked: boolean };
  /** A path inside the environment. */
  to: (...parts: (string | number)[]) => string;
}

export const ViewerContext = createContext<Viewer | null>(null);

export const useViewer = (): Viewer => use(ViewerContext) as Viewer;
