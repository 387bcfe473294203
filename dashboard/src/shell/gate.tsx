import { Center, Loader } from '@mantine/core';
import { useEffect, useState, type ReactElement, type ReactNode } from 'react';
import { Navigate, useLocation, useNavigate, useParams } from 'react-router';
import { VERSIONED_DISPATCH } from '../../../src/flags/flag-source';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { signIn, useSession } from '../api/session';
import { Problem } from '../ui/states';
import { Shell } from './shell';
import { SignIn } from './sign-in';
import { ViewerContext, type Viewer } from './viewer';

const VIEWER = graphql(`
  query Viewer {
    viewer {
      actor
      environment
      scopes
    }
    environments {
      name
    }
    flags {
      name
      enabled
      locked
    }
  }
`);

export const Starting = ({ children }: { children?: ReactNode }): ReactElement => (
  <Center component="main" h="100dvh" p="md">
    {children ?? <Loader role="status" aria-label="Loading" />}
  </Center>
);

/** Shows the dashboard to whoever has a session, and gets one for whoever has a link or a key. */
export function Gate(): ReactElement {
  const session = useSession();
  const navigate = useNavigate();
  const link = new URLSearchParams(useLocation().hash.slice(1)).get('link');
  const [linkError, setLinkError] = useState<Error | null>(null);
  useEffect(() => {
    if (link)
      void signIn({ link })
        .catch(setLinkError)
        .then(() => navigate('/', { replace: true }));
  }, [link, navigate]);

  if (link) return <Starting />;
  return session ? <SignedIn key={session} /> : <SignIn linkError={linkError} />;
}

function SignedIn(): ReactElement {
  const { environment } = useParams();
  const { data, error, refetch } = useData(VIEWER, {});
  if (!data) return <Starting>{error && <Problem error={error} retry={refetch} />}</Starting>;

  const environments = data.environments.map(({ name }) => name);
  if (!environment || !environments.includes(environment))
    return <Navigate to={`/${data.viewer.environment ?? 'default'}/agents`} replace />;
  const viewer: Viewer = {
    actor: data.viewer.actor,
    isAdmin: data.viewer.environment === null,
    can: (scope) => data.viewer.scopes.includes(scope),
    environment,
    environments,
    flag: data.flags.find(({ name }) => name === VERSIONED_DISPATCH) as Viewer['flag'],
    to: (...parts) => ['', ...[environment, ...parts].map(encodeURIComponent)].join('/'),
  };
  return (
    <ViewerContext value={viewer}>
      <Shell key={environment} />
    </ViewerContext>
  );
}
