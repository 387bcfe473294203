// A warm sandbox's first script: does all that it can before the launch, short of running the agent's code.
import { launch } from '../../../guest/node/channel.js';
import { fetchOnce } from '../../../guest/node/first-fetch.js';
import { CODE } from '../../../guest/node/layout.js';
import { setUpProcess, warmUpConsole } from '../../../guest/node/process.js';
import { patchProcess } from '../../../guest/node/replay.js';

const [entry = '', callsModels, ...imports] = process.argv.slice(2);

setUpProcess(entry, []);
patchProcess();
warmUpConsole();
if (imports.length > 0) await import('../../../guest/node/packages.js');
if (callsModels === 'true') await fetchOnce();
// Node loads and compiles a whole graph before it runs any of it, and then runs it in order.
try {
  await import(`data:text/javascript,import "file:///pawl/gate.js"; import "file://${CODE}/${entry}";`);
} catch (error) {
  const files = (launch as typeof launch | undefined)?.files;
  if (!files) throw error;
  await (await import('../../../guest/node/files.js')).fetchFiles(files);
  await import(`${CODE}/${entry}`);
}
