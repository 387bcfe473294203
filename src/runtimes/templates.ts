// The dashboard bundles this file too, so it imports nothing.

const PYTHON = `import pawl

# Pawl reads this without running it, and checks every run's params against it.
PARAMS = [
    {"name": "name", "type": "string", "label": "Who to greet", "default": "world"},
]

name: str = pawl.params["name"]
print(f"Greeting {name}")
pawl.output({"greeting": f"Hello, {name}!"})
`;

const TYPESCRIPT = `import * as pawl from 'pawl/agent';

// Pawl reads this without running it, and checks every run's params against it.
export const PARAMS = [
  { name: 'name', type: 'string', label: 'Who to greet', default: 'world' },
] as const;

const { name } = pawl.params;
console.log(\`Greeting \${name}\`);
pawl.output({ greeting: \`Hello, \${name}!\` });
`;

/** A new agent's files, by path. The entrypoint comes first, and also runs alone. */
export const TEMPLATES: Record<'PYTHON' | 'NODE', Record<string, string>> = {
  PYTHON: {
    'agent.py': PYTHON,
    'requirements.txt': '# One package a line, from the allowlist: pawl packages list\n',
  },
  NODE: {
    'agent.ts': TYPESCRIPT,
    'package.json': '{\n  "private": true,\n  "type": "module",\n  "dependencies": {}\n}\n',
  },
};
