import { Alert, Button, Center, Code, Image, Paper, PasswordInput, Stack, Title } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactElement } from 'react';
import { signIn, whyEnded } from '../api/session';
import { Problem } from '../ui/states';
import { Dim } from '../ui/text';
import logo from './logo.svg';

export function SignIn({ linkError, hasPage }: { linkError: Error | null; hasPage: boolean }): ReactElement {
  const [key, setKey] = useState('');
  const signingIn = useMutation({ mutationFn: signIn });
  return (
    <Center component="main" mih="100dvh" p="md">
      <title>Sign in · Pawl</title>
      <Paper
        component="form"
        w={400}
        p="xl"
        shadow="xs"
        onSubmit={(event) => {
          event.preventDefault();
          signingIn.mutate({ key: key.trim() });
        }}
      >
        <Stack>
          <Image src={logo} alt="" w={36} />
          <Title>Sign in to Pawl</Title>
          {whyEnded() && (
            <Alert color="yellow">
              {whyEnded()} {hasPage && 'With the same key, the page is as you left it, with what you typed.'}
            </Alert>
          )}
          <PasswordInput
            label="API key"
            placeholder="pawl_…"
            autoComplete="current-password"
            autoFocus
            required
            withAsterisk={false}
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
          <Problem error={signingIn.isIdle ? linkError : signingIn.error} />
          <Button type="submit" loading={signingIn.isPending}>
            Sign in
          </Button>
          <Dim>
            Or run <Code>pawl dashboard</Code> for a one-time link.
          </Dim>
        </Stack>
      </Paper>
    </Center>
  );
}
