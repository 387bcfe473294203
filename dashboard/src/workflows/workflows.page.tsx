import { Badge, Text } from '@mantine/core';
import { ChevronRight, Workflow as WorkflowIcon } from 'lucide-react';
import { Fragment, type ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { openRunForm } from '../runs/form/open-run-form';
import { fieldsOf } from '../runs/form/schema-fields';
import { useViewer } from '../shell/viewer';
import { ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, type Column } from '../ui/columns';
import { Page, Pane } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Empty, Loaded } from '../ui/states';
import { Cluster, RowLink } from '../ui/text';

const WORKFLOWS = graphql(`
  query Workflows($environment: String) {
    workflows(environment: $environment) {
      name
      description
      inputSchema
      steps {
        id
        uses
        agent
      }
    }
  }
`);

export default function WorkflowsPage(): ReactElement {
  const { environment, to } = useViewer();
  const columns: Column<ResultOf<typeof WORKFLOWS>['workflows'][number]>[] = [
    {
      title: 'Workflow',
      cell: ({ name, description }) => (
        <>
          <RowLink to={`${to('runs')}?workflow=${name}`}>{name}</RowLink>
          <Text size="sm" c="dimmed" className="wrapping">
            {description}
          </Text>
        </>
      ),
    },
    {
      title: 'Steps',
      from: 'md',
      cell: ({ steps }) => (
        <Cluster>
          {steps.map(({ id, uses, agent }, index) => (
            <Fragment key={id}>
              {index > 0 && <ChevronRight size={12} />}
              <Badge color={agent ? 'indigo' : 'gray'}>{agent ?? uses}</Badge>
            </Fragment>
          ))}
        </Cluster>
      ),
    },
    actionsColumn(90, ({ name, inputSchema }) => (
      <ScopedButton
        {...SMALL}
        needs="RUN"
        onClick={() => openRunForm({ workflow: name }, fieldsOf(inputSchema))}
      >
        Run
      </ScopedButton>
    )),
  ];
  return (
    <Page title="Workflows" about="Sequences of agents and tool calls, as the current snapshot defines them.">
      <Pane>
        <Loaded from={useData(WORKFLOWS, { environment })}>
          {({ workflows }) => (
            <Rows
              rows={workflows}
              keyOf={({ name }) => name}
              columns={columns}
              empty={
                <Empty icon={WorkflowIcon} title="No workflows yet">
                  Add a Workflow to your project, and run <code>pawl apply</code>.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Pane>
    </Page>
  );
}
