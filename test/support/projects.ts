import { succeeded } from './client.js';
import type { Files } from './folders.js';
import type { TestPawl } from './pawl.js';

/** Deploys whole projects, each as a new agent. */
export function projectsOn(pawl: TestPawl, runtime: 'PYTHON' | 'NODE') {
  const warningsOf = async ({ version }: any) =>
    (await pawl.query(`{ version(id: "${version.id}") { warnings { code message file line } } }`)).warnings;
  const deploy = async (files: Files, options: object = {}) => {
    const agent = await pawl.createAgent(runtime);
    return { ...(await agent.deploy(files, options)), agent };
  };
  return {
    deploy,
    warningsOf,
    allow: (...specs: string[]) => pawl.must('packageAllow', { runtime, specs }),
    /** What a run gives, of a deploy that had nothing to warn of. */
    async outputOf(files: Files, options: object = {}) {
      const deployed = succeeded(await deploy(files, options));
      expect(await warningsOf(deployed)).toEqual([]);
      const run = await deployed.agent.run();
      return run.error ?? run.output;
    },
  };
}

export const versionsIn = ({ version }: any): string[] =>
  version.packages.map(({ name, version }: any) => `${name} ${version}`);
