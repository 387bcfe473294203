import { HttpAdapterHost } from '@nestjs/core';
import { chromium } from 'playwright-core';
import which from 'which';
import { useHttpServer } from '../support/http.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { signal } from '../support/waits.js';

const pawl = usePawl();
const site = useHttpServer(
  (_, response) => void response.setHeader('content-type', 'text/html').end('<p>A site</p>'),
);

it("gives another origin's EventSource each value once, across a broken connection, and then stops it", async () => {
  const agent = await pawl.deployed({
    'agent.py': 'import pawl\npawl.emit("a")\npawl.emit(pawl.wait("go"))',
  });
  const { run } = await agent.dispatch({}, 'id streamPath');
  const browser = await chromium.launch({ executablePath: await which(process.env.CHROMIUM ?? 'chromium') });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);
  await page.evaluate(`
    window.seen = [];
    window.source = new EventSource(${JSON.stringify(pawl.url + run.streamPath)});
    source.onmessage = ({ data }) => seen.push(JSON.parse(data));
    source.addEventListener('end', ({ data }) => seen.push(JSON.parse(data).status));`);
  await until(() => page.evaluate('seen.length > 0'));
  pawl.get(HttpAdapterHost).httpAdapter.getHttpServer().closeAllConnections();
  await until(() => page.evaluate('source.readyState === EventSource.CONNECTING'));
  await signal(pawl, run, 'go', 'b');
  await until(() => page.evaluate('source.readyState === EventSource.CLOSED'));
  expect(await page.evaluate('seen')).toEqual(['a', 'b', 'SUCCEEDED']);
});
