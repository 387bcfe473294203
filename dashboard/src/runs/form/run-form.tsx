import { Switch, TextInput } from '@mantine/core';
import { useState, type ReactElement } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../../api/graphql';
import { useViewer } from '../../shell/viewer';
import { DialogForm } from '../../ui/dialog-form';
import { pretty } from '../../ui/format';
import { JsonField, parseJson } from '../../ui/json-field';
import { Dim } from '../../ui/text';
import { useChange } from '../../ui/use-change';
import type { FormField } from './schema-fields';
import { useFields } from './use-fields';

export type RunTarget = { agent: string; workflow?: undefined } | { workflow: string; agent?: undefined };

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
  const [asJson, setAsJson] = useState(fields === null);
  const [json, setJson] = useState<string>();
  const [session, setSession] = useState('');
  const { inputs, check, filledIn } = useFields(fields ?? []);
  const jsonText = json ?? (fields ? pretty(filledIn(jsonOrText)) : '');

  const dispatch = useChange(DISPATCH, { after: ({ run }) => run && navigate(to('runs', run.id)) });
  const submit = (): void => {
    if (!asJson && !check()) return;
    dispatch.send(() => {
      const params = asJson ? parseJson('Params', jsonText) : filledIn();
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
          value={jsonText}
          onChange={({ target }) => setJson(target.value)}
        />
      ) : (
        inputs
      )}
      {fields?.length === 0 && <Dim>It takes no params.</Dim>}
      {inputs.length > 0 && (
        <Switch size="xs" label="Write them as JSON" checked={asJson} onChange={() => setAsJson(!asJson)} />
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

/** What is half typed moves to the JSON as text, to be finished there. */
function jsonOrText(label: string, text: string): unknown {
  try {
    return parseJson(label, text);
  } catch {
    return text;
  }
}
