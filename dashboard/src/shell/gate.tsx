import { Center, Loader } from '@mantine/core';
import { useEffect, useState, type ReactElement, type ReactNode } from 'react';
import {
  matchPath,
  Navigate,
  Outlet,
  useLocation,
  useNavigate,
  useNavigation,
  useParams,
} from 'react-router';
import { VERSIONED_DISPATCH } from '../../../src/flags/flag-source';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { signIn, useActor, useSession } from '../api/session';
import { Dialogs } from '../ui/dialog';
import { Problem } from '../ui/states';
import { UnknownEnvironment } from './guarded';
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

const loader = <Loader role="status" aria-label="Loading" />;

export const Starting = ({ children }: { children?: ReactNode }): ReactElement => (
  <Center component="main" h="100dvh" p="md">
    {children ?? loader}
  </Center>
);

/** Shows the dashboard to whoever has a session, and gets one for whoever has a link or a key. */
export function Gate(): ReactElement {
  const session = useSession();
  const actor = useActor();
  const navigate = useNavigate();
  const link = new URLSearchParams(useLocation().hash.slice(1)).get('link');
  const [linkError, setLinkError] = useState<Error | null>(null);
  useEffect(() => {
    if (link)
      void signIn({ link })
        .catch(setLinkError)
        .then(() => navigate('/', { replace: true }));
  }, [link, navigate]);

  // A page that was open when its session ended waits behind the sign-in form, with all that was typed into it.
  const [hasPage, setHasPage] = useState(false);
  if (session !== 'ended' && hasPage !== (session === 'open')) setHasPage(!hasPage);

  if (link) return <Starting />;
  return (
    <>
      {session !== 'open' && <SignIn linkError={linkError} hasPage={hasPage} />}
      {hasPage && (
        <div key={actor} hidden={session !== 'open'}>
          <SignedIn covered={session !== 'open'} />
        </div>
      )}
    </>
  );
}

/** The environment of a page whose code is still being fetched. The address changes only once that has come. */
function useComingEnvironment(): string | undefined {
  const { location } = useNavigation();
  const pattern = `${import.meta.env.BASE_URL}:environment/*`;
  return location && matchPath(pattern, location.pathname)?.params.environment;
}

function SignedIn({ covered }: { covered: boolean }): ReactElement {
  const { environment: shown } = useParams();
  const coming = useComingEnvironment();
  const { data, error, refetch } = useData(VIEWER, {});
  if (!data) return <Starting>{error && <Problem error={error} retry={refetch} />}</Starting>;

  const environments = data.environments.map(({ name }) => name);
  if (!shown) return <Navigate to={`/${data.viewer.environment ?? 'default'}`} replace />;
  if (!environments.includes(shown))
    return (
      <Starting>
        <UnknownEnvironment name={shown} known={environments} />
      </Starting>
    );
  // From the click on, nothing on the screen may lead to the old environment, or act in it.
  const environment = coming && environments.includes(coming) ? coming : shown;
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
      <Shell key={environment}>
        {environment === shown ? <Outlet /> : <Center h="50dvh">{loader}</Center>}
      </Shell>
      <Dialogs covered={covered} />
    </ViewerContext>
  );
}
