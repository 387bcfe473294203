import { Anchor } from '@mantine/core';
import { Layers, Lock } from 'lucide-react';
import type { ReactElement } from 'react';
import { Link, Navigate, Outlet } from 'react-router';
import { Page, Pane } from '../ui/layout';
import { Empty } from '../ui/states';
import { Cluster } from '../ui/text';
import { mayOpen, SECTIONS, type Section } from './sections';
import { useViewer } from './viewer';

/** Shows a section to a key that may use it, and tells any other what it takes. */
export function Guarded({ needs }: Pick<Section, 'needs'>): ReactElement {
  if (mayOpen(useViewer(), { needs })) return <Outlet />;
  const wanted = needs === 'ADMIN' ? 'the admin key' : `a key with the ${needs.join(' or ')} scope`;
  return (
    <Page title="Not for this key">
      <Pane>
        <Empty icon={Lock} title={`This page needs ${wanted}`}>
          The menu lists the pages that your key opens. To use another key, sign out.
        </Empty>
      </Pane>
    </Page>
  );
}

/** The first section that the key opens. */
export function Home(): ReactElement {
  const viewer = useViewer();
  const first = SECTIONS.find((section) => mayOpen(viewer, section));
  return <Navigate to={viewer.to(first?.path ?? 'agents')} replace />;
}

export function UnknownEnvironment({ name, known }: { name: string; known: string[] }): ReactElement {
  return (
    <Empty icon={Layers} title={`This key opens no environment named "${name}"`}>
      <title>Not found · Pawl</title>
      <Cluster>
        It opens:
        {known.map((each) => (
          <Anchor key={each} component={Link} to={`/${each}`} size="sm" underline="always">
            {each}
          </Anchor>
        ))}
      </Cluster>
    </Empty>
  );
}
