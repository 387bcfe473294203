import { Button, Center } from '@mantine/core';
import { Compass, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import { createBrowserRouter, Navigate, useRouteError, type RouteObject } from 'react-router';
import { Gate, Starting } from './shell/gate';
import { ADMIN_SECTIONS, SECTIONS, type Section } from './shell/sections';
import { Empty, NotFound } from './ui/states';

/** The router fetches a page's code and its tab's at once. With React's `lazy`, each would wait for the one before. */
const route = (path: string, load: Section['load']): RouteObject & { index?: false } => ({
  path,
  lazy: { Component: async () => (await load()).default },
});

const PAGES: RouteObject[] = [
  { index: true, element: <Navigate to="agents" replace /> },
  ...[...SECTIONS, ...ADMIN_SECTIONS].map(({ path, load }) => route(path, load)),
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

/** The usual cause is a tab that stayed open while the server was upgraded, and asks for a file that is gone. */
function Crashed(): ReactElement {
  const error = useRouteError();
  return (
    <Center role="alert">
      <Empty icon={TriangleAlert} title="This page could not be shown">
        <p>{error instanceof Error && error.message}</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Empty>
    </Center>
  );
}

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
