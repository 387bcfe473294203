import { Switch } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactElement } from 'react';
import { useNavigate } from 'react-router';
import type { Scalar } from '../../../src/versions/params/field';
import { resolveParams } from '../../../src/versions/params/resolve';
import { mutate } from '../api/client';
import { graphql } from '../api/graphql';
import { useViewer } from '../shell/viewer';
import { DialogForm } from '../ui/dialog-form';
import { pretty } from '../ui/format';
import { JsonField, parseJson } from '../ui/json-field';
import { Problem } from '../ui/states';
import { Dim } from '../ui/text';
import { ParamInput } from './param-input';
import type { FormField } from './schema-fields';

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
  const [given, setGiven] = useState<Record<string, Scalar>>({});
  const [asJson, setAsJson] = useState(fields === null);
  const [json, setJson] = useState<string>();
  const [tried, setTried] = useState(false);
  // The server's own rules, so the form cannot disagree with it.
  const { values, visible, faults } = resolveParams(fields ?? [], given);
  const shown = fields?.filter(({ name }) => visible.has(name)) ?? [];
  const filledIn = (read: (label: string, text: string) => unknown): object =>
    Object.fromEntries(
      shown
        .filter(({ name }) => Object.hasOwn(values, name))
        .map(({ name, label, json }) => [name, json ? read(label, `${values[name]}`) : values[name]]),
    );
  const jsonText = json ?? (fields ? pretty(filledIn(jsonOrText)) : '');

  const dispatch = useMutation({
    mutationFn: () => {
      const params = asJson ? parseJson('Params', jsonText) : filledIn(parseJson);
      return mutate(DISPATCH, { environment, ...target, params });
    },
    onSuccess: ({ run }) => {
      modals.closeAll();
      if (run) void navigate(to('runs', run.id));
    },
  });
  const submit = (): void => {
    setTried(true);
    if (asJson || faults.length === 0) dispatch.mutate();
  };
  const faultOf = ({ name, label }: FormField): string | undefined =>
    faults.find(({ field }) => field === name)?.message.replace(name, () => label);

  return (
    <DialogForm confirm="Start the run" busy={dispatch.isPending} noValidate onSubmit={submit}>
      {asJson ? (
        <JsonField
          label="Params"
          description="A JSON object."
          data-autofocus
          value={jsonText}
          onChange={({ target }) => setJson(target.value)}
        />
      ) : (
        shown.map((field) => (
          <ParamInput
            key={field.name}
            field={field}
            required={visible.get(field.name)?.required}
            given={Object.hasOwn(given, field.name) ? given[field.name] : undefined}
            error={tried && faultOf(field)}
            onChange={(value) => setGiven({ ...given, [field.name]: value })}
          />
        ))
      )}
      {fields?.length === 0 && <Dim>It takes no params.</Dim>}
      {shown.length > 0 && (
        <Switch size="xs" label="Write them as JSON" checked={asJson} onChange={() => setAsJson(!asJson)} />
      )}
      <Problem error={dispatch.error} />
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
