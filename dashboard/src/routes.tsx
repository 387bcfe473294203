import { Compass } from 'lucide-react';
import { createBrowserRouter, type RouteObject } from 'react-router';
import { Crashed, NotLoaded } from './shell/crashed';
import { Gate, Starting } from './shell/gate';
import { Guarded, Home } from './shell/guarded';
import { ADMIN_SECTIONS, SECTIONS, type Section } from './shell/sections';
import { NotFound } from './ui/states';

/** The router fetches a page's code and its tab's at once. With React's `lazy`, each would wait for the one before. */
const route = (path: string, load: Section['load']): RouteObject & { index?: false } => ({
  path,
  // The router passes over a failure to load, and would show nothing.
  lazy: {
    Component: () =>
      load().then(
        (page) => page.default,
        () => NotLoaded,
      ),
  },
});

const PAGES: RouteObject[] = [
  { index: true, Component: Home },
  ...[...SECTIONS, ...ADMIN_SECTIONS].map(({ path, needs, load }) => ({
    element: <Guarded needs={needs} />,
    children: [route(path, load)],
  })),
  route('runs/:id', () => import('./runs/run.page')),
  {
    ...route('agents/:name', () => import('./agents/agent.page')),
    children: [
      route('', () => import('./agents/overview.tab')),
      route('code', () => import('./editor/editor.tab')),
      route('versions', () => import('./versions/versions.tab')),
      route('versions/:number', () => import('./versions/version.tab')),
      route('state', () => import('./agents/state.tab')),
      route('history', () => import('./agents/history.tab')),
    ],
  },
  { path: '*', element: <NotFound icon={Compass} title="There is no page at this address" /> },
];

export const router = createBrowserRouter(
  [
    { path: '/', Component: Gate, ErrorBoundary: Crashed },
    {
      path: ':environment',
      Component: Gate,
      HydrateFallback: Starting,
      ErrorBoundary: Crashed,
      children: [{ ErrorBoundary: Crashed, children: PAGES }],
    },
  ],
  { basename: import.meta.env.BASE_URL },
);
