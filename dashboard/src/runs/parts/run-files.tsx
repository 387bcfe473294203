import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactElement, ReactNode } from 'react';
import { download } from '../../api/files';
import { graphql, type ResultOf } from '../../api/graphql';
import { usePages } from '../../api/hooks';
import { reportFailure, SMALL } from '../../ui/action';
import { actionsColumn, type Column } from '../../ui/columns';
import { BUSY } from '../../ui/dialog-form';
import { size } from '../../ui/format';
import { Pane } from '../../ui/layout';
import { PagedRows } from '../../ui/rows';

const FILES = graphql(`
  query RunFiles($id: ID!, $after: String) {
    run(id: $id) {
      files(after: $after) {
        nodes {
          id
          name
          param
          bytes
          downloadPath
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);
type RunFile = NonNullable<ResultOf<typeof FILES>['run']>['files']['nodes'][number];

const COLUMNS: Column<RunFile>[] = [
  { title: 'Name', look: 'mono', cell: ({ name }) => <span className="wrapping">{name}</span> },
  {
    title: 'From',
    look: 'dim',
    from: 'xs',
    cell: ({ param }) => (param === null ? 'Attached' : `Param ${param}`),
  },
  { title: 'Size', width: 90, right: true, cell: ({ bytes }) => size(bytes) },
  actionsColumn(125, (file) => <DownloadButton file={file} />),
];

/** The files that a run was given or has attached, if there are any. */
export function RunFiles({ id }: { id: string }): ReactNode {
  const pages = usePages(FILES, { id }, ({ run }) => run?.files);
  if (!pages.data?.length && !pages.error) return null;
  return (
    <Pane title="Files">
      <PagedRows pages={pages} keyOf={(file) => `${file.id} ${file.param}`} columns={COLUMNS} />
    </Pane>
  );
}

export function DownloadButton({ file }: { file: Pick<RunFile, 'name' | 'downloadPath'> }): ReactElement {
  const { mutate, isPending } = useMutation({
    mutationFn: () => download(file.downloadPath, file.name),
    onError: reportFailure,
  });
  return (
    <Button
      {...SMALL}
      {...(isPending && BUSY)}
      aria-label={`Download ${file.name}`}
      onClick={() => isPending || mutate()}
    >
      Download
    </Button>
  );
}
