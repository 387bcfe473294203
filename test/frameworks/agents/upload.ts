// A multipart upload by fetch, which draws its own boundary.
import * as pawl from 'pawl/agent';

const table = `id,at\n${crypto.randomUUID()},${new Date().toISOString()}\n`;
const form = new FormData();
form.set('title', 'Refunds');
form.set('file', new Blob([table], { type: 'text/csv' }), 'refunds.csv');
const answer = await fetch(`${pawl.toolUrl('shop')}/uploads`, { method: 'POST', body: form });
pawl.output({ table, receipt: (await answer.json()).receipt });
