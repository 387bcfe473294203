import { Button } from '@mantine/core';
import { Compass, TriangleAlert } from 'lucide-react';
import { lazy, type ReactElement } from 'react';
import { createBrowserRouter, Navigate, useRouteError, type RouteObject } from 'react-router';
import { Gate } from './shell/gate';
import { ADMIN_SECTIONS, SECTIONS } from './shell/sections';
import { Empty } from './ui/states';

const PAGES: RouteObject[] = [
  { index: true, element: <Navigate to="agents" replace /> },
  ...[...SECTIONS, ...ADMIN_SECTIONS].map(({ path, Page }) => ({ path, Component: Page })),
  { path: 'runs/:id', Component: lazy(() => import('./runs/run.page')) },
  {
    path: 'agents/:name',
    Component: lazy(() => import('./agents/agent.page')),
    children: [
      { index: true, Component: lazy(() => import('./agents/overview.tab')) },
      { path: 'code', Component: lazy(() => import('./editor/editor.tab')) },
      { path: 'versions', Component: lazy(() => import('./versions/versions.tab')) },
      { path: 'versions/:number', Component: lazy(() => import('./versions/version.tab')) },
      { path: 'history', Component: lazy(() => import('./agents/history.tab')) },
    ],
  },
  { path: '*', element: <Empty icon={Compass} title="There is no page at this address" /> },
];

/** The usual cause is a tab that stayed open while the server was upgraded, and asks for a file that is gone. */
function Crashed(): ReactElement {
  const error = useRouteError();
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown">
      <p>{error instanceof Error && error.message}</p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Empty>
  );
}

export const router = createBrowserRouter(
  [
    { path: '/', Component: Gate, ErrorBoundary: Crashed },
    {
      path: ':environment',
      Component: Gate,
      ErrorBoundary: Crashed,
      children: [{ ErrorBoundary: Crashed, children: PAGES }],
    },
  ],
  { basename: import.meta.env.BASE_URL },
);
