import { suggest, type Json } from '../../platform/pure.js';
import { parseGrant } from '../graph/grants.js';
import type { ProjectGraph } from '../graph/graph.js';
import { modelOf } from '../graph/models.js';
import { operationOf } from '../graph/operations.js';
import { referencesIn } from '../graph/references.js';
import type { Kind, Site } from '../graph/sites.js';
import { soundOnes, type Resources } from './load.js';
import { idleOverrides } from './overlay-urls.js';
import type { Report } from './report.js';
import type { Specs } from './specs.js';

type At = (...path: PropertyKey[]) => Site;

/** Checks that each name leads somewhere. It reads the resources as written, so a fault has its own line. */
export class NameCheck {
  constructor(
    private readonly resources: Resources,
    private readonly graph: ProjectGraph,
    private readonly report: Report,
  ) {}

  run(): void {
    this.each('Project', ({ defaults }, at) => {
      this.model(defaults.model, at('defaults', 'model'));
      this.exists('Policy', defaults.policy, at('defaults', 'policy'));
    });
    this.each('Agent', (agent, at) => this.agent(agent, at));
    this.each('Policy', ({ approvals, hitl }, at) => {
      approvals.requiredFor.forEach((entry, index) =>
        this.call(entry, at('approvals', 'requiredFor', index)),
      );
      for (const entry of Object.keys(hitl.interruptOn)) this.call(entry, at('hitl', 'interruptOn', entry));
    });
    this.each('Workflow', (workflow, at) => this.workflow(workflow, at));
    this.each('Environment', ({ overrides }, at) => {
      this.overrides(overrides, (...path) => at('overrides', ...path));
      this.moves(overrides, (...path) => at('overrides', ...path));
    });
  }

  private each<K extends Kind>(kind: K, check: (spec: Specs[K], at: At) => void): void {
    for (const [name, spec] of soundOnes(this.resources, kind))
      check(spec, (...path) => ({ kind, name, path }));
  }

  private agent(agent: Specs['Agent'], at: At): void {
    this.model(agent.model, at('model'));
    agent.models.forEach((model, index) => this.model(model, at('models', index)));
    this.exists('Policy', agent.policy, at('policy'));
    agent.tools.forEach((grant, index) => {
      // A grant that leads nowhere allows nothing, and closing a tool in a hurry must not wait for its
      // grants.
      const missing = this.missingOperation(grant, at('tools', index));
      if (missing && this.report.takesWarnings)
        this.report.warn(at('tools', index), `This grants nothing. ${missing()}`);
    });
    this.variables(agent, agent.env, at('env'));
    agent.agents.forEach((name, index) => this.child(agent, name, at('agents', index)));
    this.iterations(agent, agent.constraints, at('constraints', 'maxIterations'));
    if (agent.instructions !== undefined && agent.models.length > 0) {
      this.report.fault(
        at('models'),
        'INVALID_FIELD',
        'This does nothing for a model loop, which calls only its "model".',
      );
    }
  }

  private variables({ instructions }: Specs['Agent'], env: object, site: Site): void {
    if (instructions !== undefined && Object.keys(env).length > 0)
      this.report.fault(site, 'INVALID_FIELD', 'This does nothing for a model loop, which runs no code.');
  }

  private child(parent: Specs['Agent'], name: string, site: Site): void {
    this.exists('Agent', name, site);
    if (parent.instructions !== undefined)
      this.report.fault(site, 'INVALID_FIELD', 'This does nothing for a model loop, which starts no agents.');
    else if (this.resources.Agent.get(name)?.instructions !== undefined)
      this.report.fault(site, 'INVALID_FIELD', `"${name}" is a model loop, which only a workflow can run.`);
  }

  private iterations(
    agent: Specs['Agent'],
    { maxIterations }: Specs['Agent']['constraints'],
    site: Site,
  ): void {
    if (maxIterations === undefined || agent.instructions !== undefined) return;
    this.report.fault(
      site,
      'INVALID_FIELD',
      'This does nothing for an Agent without "instructions". Remove it.',
    );
  }

  private workflow({ policy, steps, output }: Specs['Workflow'], at: At): void {
    this.exists('Policy', policy, at('policy'));
    const earlier = new Set<string>();
    steps.forEach((step, index) => {
      this.exists('Agent', step.agent, at('steps', index, 'agent'));
      if (step.uses) this.call(step.uses, at('steps', index, 'uses'));
      this.references(step.with, earlier, at('steps', index, 'with'));
      if (earlier.has(step.id))
        this.report.fault(
          at('steps', index, 'id'),
          'INVALID_FIELD',
          `"${step.id}" names an earlier step too.`,
        );
      earlier.add(step.id);
    });
    if (output) this.references(output.value, earlier, at('output', 'value'));
  }

  private references(value: Json, earlier: ReadonlySet<string>, site: Site): void {
    for (const { token, path, at } of referencesIn(value, site.path)) {
      const [root, step = '', member] = path;
      const fault = (problem: string): void =>
        this.report.fault({ ...site, path: at }, 'UNKNOWN_REFERENCE', `${token} ${problem}`);
      if (
        path.some((key) => !/^[^\s[\]]+$/.test(key)) ||
        (root !== 'input' && (root !== 'steps' || member !== 'output'))
      ) {
        fault('is neither ${input...} nor ${steps.<id>.output...}. For plain text, write $${...}.');
      } else if (root === 'steps' && !earlier.has(step)) {
        fault(`names no step that runs before it. ${suggest(step, [...earlier])}`);
      }
    }
  }

  private overrides({ agents, policies }: Specs['Environment']['overrides'], at: At): void {
    for (const [name, { model, env, constraints }] of Object.entries(agents)) {
      this.exists('Agent', name, at('agents', name));
      this.model(model, at('agents', name, 'model'));
      const agent = this.resources.Agent.get(name);
      if (agent) this.variables(agent, env, at('agents', name, 'env'));
      if (agent) this.iterations(agent, constraints, at('agents', name, 'constraints', 'maxIterations'));
    }
    for (const [name, { approvals }] of Object.entries(policies)) {
      this.exists('Policy', name, at('policies', name));
      approvals.requiredFor.forEach((entry, index) =>
        this.call(entry, at('policies', name, 'approvals', 'requiredFor', index)),
      );
    }
  }

  private moves({ tools, providers }: Specs['Environment']['overrides'], at: At): void {
    for (const [name, override] of Object.entries(tools)) {
      this.exists('Tool', name, at('tools', name));
      const tool = this.graph.tools[name];
      for (const [path, message] of tool ? idleOverrides(tool, override) : [])
        this.report.fault(at('tools', name, ...path), 'INVALID_FIELD', message);
    }
    for (const namespace of Object.keys(providers.models)) {
      const site = at('providers', 'models', namespace);
      this.model(`${namespace}/any`, site);
      if (this.graph.providers[namespace]?.type === 'mock')
        this.report.fault(site, 'INVALID_FIELD', 'This does nothing for a mock provider. Remove it.');
    }
  }

  private exists(kind: Kind, name: string | undefined, site: Site): void {
    const known = this.resources[kind];
    if (name === undefined || known.has(name) || this.resources.unread.has(name)) return;
    this.report.fault(
      site,
      'UNKNOWN_REFERENCE',
      `The project has no ${kind} "${name}". ${suggest(name, [...known.keys()])}`,
    );
  }

  private model(name: string | undefined, site: Site): void {
    if (name === undefined || modelOf(this.graph, name) || !this.resources.Project.get(this.graph.name))
      return;
    const [namespace = ''] = name.split('/');
    const advice = suggest(namespace, Object.keys(this.graph.providers));
    this.report.fault(
      site,
      'UNKNOWN_REFERENCE',
      `"${namespace}" is not under the Project's providers.models. ${advice}`,
    );
  }

  private call(name: string, site: Site): void {
    const missing = this.missingOperation(name, site);
    if (missing) this.report.fault(site, 'UNKNOWN_REFERENCE', missing());
  }

  /** Reports an unknown tool, and describes an operation that a known one lacks. */
  private missingOperation(grant: string, site: Site): (() => string) | null {
    const { tool: name, operation } = parseGrant(grant);
    this.exists('Tool', name, site);
    const tool = this.graph.tools[name];
    if (!tool || operation === undefined || operationOf(tool, operation)) return null;
    const advice = (): string =>
      tool.operations
        ? suggest(operation, Object.keys(tool.operations))
        : 'On an open http tool, a name is a method and a path, such as get.issues. POST / is "default".';
    return () => `The tool "${name}" has no operation "${operation}". ${advice()}`;
  }
}
