import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cliOf, ROOT, type CliOptions } from '../support/cli.js';
import type { Client } from '../support/client.js';
import { folderOf, type Files } from '../support/folders.js';
import { shopAt } from '../support/gateway.js';
import { until } from '../support/until.js';

export const newName = () => `agent-${randomUUID().slice(0, 8)}`;

/** The shop, which agents also know by a name that no resolver does. */
export const SHOP = 'https://api.shop.test';
export const aliasedShop = (baseUrl: string) => ({
  tools: { shop: shopAt(baseUrl, { http: { baseUrl, alias: SHOP } }) },
});

/** Starts `pawl run --local` in a folder with these files. */
export function runLocal(
  client: Client,
  agent: string,
  files: Files,
  words: string[] = [],
  options: CliOptions = {},
) {
  const cli = cliOf(client).spawn(['run', '--local', '-a', agent, ...words], {
    cwd: folderOf(files),
    ...options,
  });
  const shows = (pattern: RegExp) =>
    until(() => {
      const printed = cli.printed.stdout + cli.printed.stderr;
      if (!pattern.test(printed) && cli.child.exitCode !== null) throw new Error(printed);
      return pattern.exec(printed);
    });
  return {
    ...cli,
    shows,
    id: async () => (await shows(/Run (\S+), on this machine/))[1]!,
    async output() {
      const { code, stdout, stderr } = await cli.ended;
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    },
  };
}

/** A PATH on which `pawl` is this checkout's command. */
export function pathWithPawl() {
  const folder = folderOf({
    pawl: `#!/bin/sh\nexec '${process.execPath}' '${ROOT}/dist/src/cli/main.js' "$@"\n`,
  });
  chmodSync(join(folder, 'pawl'), 0o755);
  return folder + delimiter + process.env.PATH;
}
