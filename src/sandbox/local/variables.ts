import { randomInt } from 'node:crypto';
import { devNull } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TRUST_VARIABLES } from '../network.js';
import type { Detour } from './proxy.js';

/** All that an agent gets of its author's shell: what a terminal, a debugger and an interpreter need. No key is among them. */
const FROM_THE_SHELL =
  /^(HOME|USER|LOGNAME|SHELL|TMPDIR|TERM|COLORTERM|TERMINFO(_DIRS)?|(NO|FORCE)_COLOR|COLUMNS|LINES|LANG|LC_\w+|(DY)?LD_LIBRARY_PATH|DYLD_FALLBACK_LIBRARY_PATH|VIRTUAL_ENV|CONDA_PREFIX|PYTHONBREAKPOINT)$/;
const PROXIES = ['http_proxy', 'https_proxy', 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);

export interface Places {
  /** The working copy, and what was compiled for it. */
  code: string;
  build: string;
  kits: { PYTHON: string; NODE: string };
  launchFile: string;
  certificateFile: string;
  interpreter: string;
}

/** `own` are those that the server gives the agent. */
export function localVariables(
  places: Places,
  detour: Detour & { proxy: string },
  own: Record<string, string>,
): Record<string, string | undefined> {
  const { code, build, kits, launchFile, certificateFile, interpreter } = places;
  const trust = [...Object.keys(TRUST_VARIABLES), 'NODE_EXTRA_CA_CERTS'];
  const inherited: Record<string, string> = {
    PAWL_GUEST_CODE: code,
    PAWL_GUEST_BUILD: build,
    PAWL_GUEST_LAUNCH_FILE: launchFile,
    PAWL_GUEST_CERTIFICATE_FILE: certificateFile,
    PAWL_GUEST_PORT: `${detour.port}`,
    PAWL_GUEST_GATEWAY_PORTS: detour.gatewayPorts.join(),
    PAWL_GUEST_INHERITED: '',
    PYTHONPATH: kits.PYTHON,
    NODE_OPTIONS: `--import=${pathToFileURL(join(kits.NODE, 'detour.js')).href}`,
    ...Object.fromEntries(trust.map((name) => [name, certificateFile])),
    ...Object.fromEntries(PROXIES.map((name) => [name, detour.proxy])),
  };
  inherited.PAWL_GUEST_INHERITED = Object.keys(inherited).join();
  return {
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => FROM_THE_SHELL.test(name))),
    PATH: [dirname(interpreter), join(code, 'node_modules', '.bin'), process.env.PATH].join(delimiter),
    // Clients would find the author's own credentials in these files.
    ...{ NETRC: devNull, AWS_SHARED_CREDENTIALS_FILE: devNull, AWS_CONFIG_FILE: devNull },
    PYTHONHASHSEED: `${randomInt(1, 2 ** 32)}`,
    ...own,
    ...inherited,
  };
}
