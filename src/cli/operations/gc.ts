import { examples } from '../arguments.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { during } from '../terminal.js';

const COLLECT = graphql(`mutation GarbageCollect($input: GarbageCollectInput!) {
  garbageCollect(input: $input) {
    report { images blobs bytes runs snapshots deferred } userErrors { code message field stage file line } } }`);

export function addGcCommand(program: Program): void {
  program
    .command('gc')
    .description('remove the images and layers that nothing can need (admin)')
    .option('--dry-run', 'only say what would be removed')
    .addHelpText('after', examples('pawl gc --dry-run', 'pawl gc'))
    .action(({ dryRun = false }) => collectGarbage(new Session(program.opts()), dryRun));
}

async function collectGarbage(session: Session, dryRun: boolean): Promise<void> {
  const { report } = await during('Collecting', () => session.api.mutate(COLLECT, { dryRun }));
  const { images, blobs, bytes, runs, snapshots, deferred } = report;
  const lines = [
    dryRun ? 'This would remove:' : 'Removed:',
    `  images     ${images}`,
    `  blobs      ${blobs} (${(bytes / 2 ** 20).toFixed(1)} MiB)`,
    `  runs       ${runs}`,
    `  snapshots  ${snapshots}`,
    ...(deferred ? ['Builds are in flight, so some images were left. Try again when they have ended.'] : []),
  ];
  session.answer({ dryRun, ...report }, lines.join('\n'));
}
