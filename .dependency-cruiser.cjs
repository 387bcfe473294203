/** Each module, and the ones that it may import. It may also import whatever they may. */
const MODULES = {
  platform: [],
  runtimes: ['platform'],
  flags: ['platform'],
  access: ['platform'],
  sandbox: ['platform', 'runtimes'],
  packages: ['sandbox', 'access'],
  agents: ['access', 'runtimes'],
  versions: ['agents'],
  builds: ['versions', 'packages'],
  projects: ['access'],
  snapshots: ['projects'],
  runs: ['versions', 'snapshots', 'flags'],
  gateway: ['runs', 'sandbox'],
  execution: ['gateway', 'builds'],
  rehearsals: ['execution'],
  local: ['rehearsals'],
  releases: ['rehearsals'],
  retention: ['builds', 'runs'],
  stats: ['runs'],
  operations: ['runs'],
  triggers: ['runs'],
};

const below = (name) => MODULES[name].flatMap((lower) => [lower, ...below(lower)]);
const names = Object.keys(MODULES).join('|');

module.exports = {
  forbidden: [
    ...Object.keys(MODULES).map((name) => ({
      name: `${name}-imports-downwards`,
      severity: 'error',
      from: { path: `^src/${name}/` },
      to: { path: '^src/', pathNot: `^src/(${[name, ...below(name)].join('|')})/` },
    })),
    {
      name: 'through-the-index',
      comment:
        'Only the CLI and the PARAMS reader take single files. A side process takes `pure.ts`, which loads no framework.',
      severity: 'error',
      from: { path: '^src/([^/]+)', pathNot: '^src/(cli|versions/params)/' },
      to: {
        path: `^src/(${names})/`,
        pathNot: ['^src/$1/', '^src/[^/]+/(index|pure)\\.ts$', '^src/platform/[^/]+/index\\.ts$'],
      },
    },
    {
      name: 'projects-load-no-framework',
      severity: 'error',
      from: { path: '^src/projects/' },
      to: { path: '^src/|node_modules/(@nestjs|typeorm|pg)/', pathNot: '^src/(projects/|[^/]+/pure\\.ts$)' },
    },
    ...['bubblewrap', 'gvisor', 'e2b'].map((driver) => ({
      name: `${driver}-stays-behind-the-seam`,
      severity: 'error',
      from: { path: '^src/sandbox/', pathNot: `^src/sandbox/(${driver}/|drivers\\.ts)` },
      to: { path: `^src/sandbox/${driver}/` },
    })),
    {
      name: 'a-rehearsal-cannot-send',
      comment: 'It may name the types of what sends, writes or waits, and run none of it.',
      severity: 'error',
      from: { path: '^src/gateway/rehearsal/' },
      to: {
        path: '^src/(platform/(http|database|queue)/|gateway/(attempt/(attempt|calls|sender|member-calls|vigil)|(members|tools|models|auth|postgres|secrets)/))',
        dependencyTypesNot: ['type-only'],
      },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.spec\\.ts$' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.build.json' },
  },
};
