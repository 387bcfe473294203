import { Octokit } from '@octokit/rest';
import * as pawl from 'pawl/agent';

const { rest, paginate } = new Octokit();
const repo = { owner: 'acme', repo: 'shop' };

const issues = await paginate(rest.issues.listForRepo, { ...repo, state: 'all', per_page: 1 });
await rest.repos.getContent({ ...repo, path: 'src/a b.ts', ref: 'main' });
await rest.git.getRef({ ...repo, ref: 'heads/feature/x' });
const refused = await rest.issues
  .listForRepo({ ...repo, state: 'lost' as 'all' })
  .catch(({ status }) => status);
const unpicked = await rest.repos.delete(repo).catch(({ status }) => status);
await rest.issues.create({ ...repo, title: 'Late', labels: ['bug'], milestone: null });
pawl.output({ numbers: issues.map(({ number }) => number), refused, unpicked });
