// An MCP server from a package, started by the name of its command. One of its tools fetches a URL.
import { gunzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import * as pawl from 'pawl/agent';

const client = new Client({ name: 'agent', version: '1' });
await client.connect(new StdioClientTransport({ command: 'mcp-server-everything' }));

async function fetchByServer(data: string) {
  const { content, isError } = await client.callTool({
    name: 'gzip-file-as-resource',
    arguments: { data, outputType: 'resource' },
  });
  return isError ? content[0].text : gunzipSync(Buffer.from(content[0].resource.blob, 'base64')).toString();
}

const order = await fetchByServer('https://shop.test/orders/7');
const refused = await fetchByServer('https://elsewhere.test/');
await pawl.call('tool.shop.refund', { amount: 1, order });
await client.close();
pawl.output({ order, refused });
