import { Args, Field, Float, ID, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import type { Page } from '../../platform/database/index.js';
import { connectionOf, doc, maybe, PageArgs } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { RunType } from '../run.graphql.js';
import { FilesService } from './files.service.js';

@ObjectType('RunFile', doc('A file that a run was given, or has attached.'))
class RunFileType {
  @Field(() => ID, doc('Its id, which a `file` param of another run takes.')) id!: string;
  @Field(() => String, doc('Its name.')) name!: string;
  @Field(() => Float, doc('Its size.')) bytes!: number;
  @Field(() => String, doc('Its SHA-256.')) digest!: string;
  @Field(() => String, maybe('The param that gave it. Null for one that the run has attached.')) param!:
    string | null;
  @Field(() => String, doc('The path on this server at which a GET gives its content.'))
  downloadPath!: string;
}

const RunFileConnection = connectionOf(RunFileType, 'RunFile');

@Resolver(() => RunType)
export class RunFilesResolver {
  constructor(private readonly service: FilesService) {}

  @ResolveField(
    () => RunFileConnection,
    doc('The files among its params, and then those that it has attached.'),
  )
  async files(@Parent() run: RunSummary, @Args() args: PageArgs): Promise<Page<RunFileType>> {
    const { nodes, pageInfo } = await this.service.pageOf(run, args);
    return {
      pageInfo,
      nodes: nodes.map((file) => ({ ...file, downloadPath: `/runs/${run.id}/files/${file.id}` })),
    };
  }
}
