// Each vendor's SDK as its own guide shows it, at its default address.
import { Octokit } from '@octokit/rest';
import { WebClient } from '@slack/web-api';
import * as pawl from 'pawl/agent';
import Stripe from 'stripe';

const messageOf = (error: Error) => error.message;

async function github() {
  const octokit = new Octokit({ auth: 'unused' });
  const repo = { owner: 'acme', repo: 'shop' };
  const issues = await octokit.paginate(octokit.rest.issues.listForRepo, { ...repo, per_page: 2 });
  const file = await octokit.rest.repos.getContent({ ...repo, path: 'src/a.ts' });
  const renamed = await octokit.rest.repos.get({ owner: 'acme', repo: 'store' });
  const refusal = await octokit.rest.repos.delete(repo).catch(messageOf);
  const opened = await octokit.rest.issues.create({ ...repo, title: `Triage of ${issues.length}` });
  return {
    numbers: issues.map(({ number }) => number),
    file: file.data,
    renamed: renamed.data.full_name,
    opened: opened.data.number,
    refusal,
  };
}

async function stripe() {
  const client = new Stripe('unused');
  const account = { stripeAccount: 'acct_1' };
  const charge = await client.charges.retrieve('ch_1', {}, account);
  // The SDK draws an idempotency key for this one itself.
  await client.charges.update(charge.id, { metadata: { state: 'disputed' } }, account);
  const refusal = await client.charges.retrieve('ch_1', {}, { stripeContext: 'other' }).catch(messageOf);
  const refund = await client.refunds.create(
    { charge: charge.id, amount: charge.amount, metadata: { by: 'agent' } },
    { ...account, idempotencyKey: 'refund-ch_1' },
  );
  return { refund: refund.id, refusal };
}

async function slack() {
  const client = new WebClient('unused');
  const posted = await client.chat.postMessage({
    channel: 'C1',
    text: `Report at ${new Date().toISOString()}`,
  });
  const file = Buffer.from([0, 255, 13, 10, 128]);
  const uploaded = await client.filesUploadV2({
    channel_id: 'C1',
    thread_ts: posted.ts!,
    filename: 'report.bin',
    file,
  });
  const refusals = [
    await client.chat.delete({ channel: 'C1', ts: posted.ts! }).catch(messageOf),
    await client.apiCall('https://files.slack.com/elsewhere').catch(messageOf),
  ];
  return { ts: posted.ts, ok: uploaded.ok, refusals };
}

pawl.output(await { github, stripe, slack }[pawl.params.scene as 'github']());
