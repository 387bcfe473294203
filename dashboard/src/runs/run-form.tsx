import { Button, Stack } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { useNavigate } from 'react-router';
import type { ParamsSchema, Scalar } from '../../../src/versions/params/field';
import { resolveParams } from '../../../src/versions/params/resolve';
import { mutate } from '../api/client';
import { graphql } from '../api/graphql';
import { useViewer } from '../shell/viewer';
import { JsonField, parseJson } from '../ui/json-field';
import { Dim } from '../ui/layout';
import { Problem } from '../ui/states';
import type { RunTarget } from './open-run-form';
import { ParamInput } from './param-input';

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

export default function RunForm({
  target,
  schema,
}: {
  target: RunTarget;
  schema: ParamsSchema;
}): ReactElement {
  const { environment, to } = useViewer();
  const navigate = useNavigate();
  const [given, setGiven] = useState<Record<string, Scalar>>({});
  const [json, setJson] = useState('');
  const [tried, setTried] = useState(false);
  // The server's own rules, so the form cannot disagree with it.
  const { values, visible, faults } = resolveParams(schema ?? [], given);
  const dispatch = useMutation({
    mutationFn: () =>
      mutate(DISPATCH, { environment, ...target, params: schema ? values : parseJson('params', json) }),
    onSuccess: ({ run }) => {
      modals.closeAll();
      if (run) void navigate(to('runs', run.id));
    },
  });

  const shown = schema?.filter(({ name }) => visible.has(name));
  return (
    <form
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        setTried(true);
        if (faults.length === 0) dispatch.mutate();
      }}
    >
      <Stack gap="sm">
        {shown?.map((field, index) => (
          <ParamInput
            key={field.name}
            field={field}
            autoFocus={index === 0}
            required={visible.get(field.name)?.required}
            given={Object.hasOwn(given, field.name) ? given[field.name] : undefined}
            error={
              tried &&
              faults
                .find((fault) => fault.field === field.name)
                ?.message.replace(field.name, () => field.label)
            }
            onChange={(value) => setGiven({ ...given, [field.name]: value })}
          />
        ))}
        {shown?.length === 0 && <Dim>It takes no params.</Dim>}
        {!schema && (
          <JsonField
            label="Params"
            description="A JSON object."
            autoFocus
            value={json}
            onChange={({ target }) => setJson(target.value)}
          />
        )}
        <Problem error={dispatch.error} />
        <Button type="submit" ml="auto" mt={4} leftSection={<Play size={15} />} loading={dispatch.isPending}>
          Start the run
        </Button>
      </Stack>
    </form>
  );
}
