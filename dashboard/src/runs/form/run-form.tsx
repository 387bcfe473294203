import { Switch, TextInput } from '@mantine/core';
import { useState, type ReactElement } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../../api/graphql';
import { useViewer } from '../../shell/viewer';
import { DialogForm } from '../../ui/dialog-form';
import { JsonField, parseJson } from '../../ui/json-field';
import { Dim } from '../../ui/text';
import { useChange } from '../../ui/use-change';
import type { FormField } from './schema-fields';
import { useFields } from './use-fields';

export type RunTarget =
  | { agent: string; versionNumber?: number; workflow?: undefined }
  | { workflow: string; agent?: undefined; versionNumber?: undefined };

const DISPATCH = graphql(`
  mutation Dispatch($input: RunDispatchInput!) {
    runDispatch(input: $input) {
      run {
        id
      }
      userErrors {
        code
        message
      }
    }
  }
`);

export function RunForm({ target, fields }: { target: RunTarget; fields: FormField[] | null }): ReactElement {
  const { environment, to } = useViewer();
  const navigate = useNavigate();
  // The params are in one place at a time: in this text, or else in the fields.
  const [json, setJson] = useState(fields ? null : '');
  const [jsonFault, setJsonFault] = useState<string>();
  const [session, setSession] = useState('');
  const { inputs, check, filledIn, write, read } = useFields(fields ?? []);
  const asJson = json !== null;
  const switchOver = (): void => {
    try {
      if (asJson) read(json);
      setJson(asJson ? null : write());
    } catch (error) {
      setJsonFault((error as Error).message);
    }
  };

  const dispatch = useChange(DISPATCH, { after: ({ run }) => run && navigate(to('runs', run.id)) });
  const submit = (): void => {
    if (!asJson && !check()) return;
    dispatch.send(() => {
      const params = asJson ? parseJson('Params', json) : filledIn();
      return { environment, ...target, params, session: session || undefined };
    });
  };

  return (
    <DialogForm
      confirm="Start the run"
      busy={dispatch.busy}
      error={dispatch.error}
      noValidate
      onSubmit={submit}
    >
      {asJson ? (
        <JsonField
          label="Params"
          description="A JSON object."
          data-autofocus
          value={json}
          error={jsonFault}
          onChange={({ target }) => {
            setJson(target.value);
            setJsonFault(undefined);
          }}
        />
      ) : (
        inputs
      )}
      {fields?.length === 0 && <Dim>It takes no params.</Dim>}
      {inputs.length > 0 && (
        <Switch size="xs" label="Write them as JSON" checked={asJson} onChange={switchOver} />
      )}
      {target.agent && (
        <TextInput
          label="Session"
          description="Runs with the same session go one at a time, and share its state."
          value={session}
          onChange={(event) => setSession(event.target.value)}
        />
      )}
    </DialogForm>
  );
}
