import fc from 'fast-check';
import { codesOf } from '../support/client.js';
import { saying, startPawl } from '../support/pawl.js';
import { FAILS_TO_BUILD, ScriptedBuilder } from '../support/scripted-builder.js';

interface Program {
  says: string;
  oneFile: boolean;
}

/** What an agent should be, written without a database. */
class Model {
  versions: (Program | null)[] = [];
  active: number | null = null;
  serving: Program | null = null;

  adopt() {
    if (this.active === null && this.serving) this.active = this.versions.push(this.serving);
  }

  deploy(program: Program | null) {
    this.adopt();
    const number = this.versions.push(program);
    if (program) this.serve(number);
  }

  serve(number: number) {
    this.active = number;
    this.serving = this.versions[number - 1]!;
  }
}

const step = fc.record({
  action: fc.constantFrom('deploy', 'deploy', 'save', 'save', 'rollback', 'flip', 'dispatch', 'dispatch'),
  fails: fc.constantFrom(false, false, true),
  oneFile: fc.boolean(),
  target: fc.integer({ min: 1, max: 5 }),
});

it.each(['one server whose flag flips', 'two servers whose flags differ'])(
  'agrees with a small model, on %s',
  async (setting) => {
    const flag = { enabled: true };
    const flagSource = { isEnabled: async () => flag.enabled, set: async () => undefined };
    const builder = new ScriptedBuilder();
    const first = await startPawl(
      setting.startsWith('one') ? { builder, flag: 'stored', flagSource } : { builder },
    );
    const off = setting.startsWith('one') ? first : await first.sibling({ flag: false, worker: false });
    let dispatches = 0;

    const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 25 }), async (steps) => {
      const model = new Model();
      const created = await first.createAgent();
      for (const [index, { action, fails, oneFile, target }] of steps.entries()) {
        const on = flag.enabled;
        const agent = created.via(on ? first : off);
        const says = `step ${index}`;
        const code = (fails ? FAILS_TO_BUILD : '') + saying(says)['agent.py'];
        if (action === 'flip') {
          flag.enabled = !on;
        } else if (action === 'save') {
          await agent.save(code);
          if (on) model.deploy(fails ? null : { says, oneFile: model.serving?.oneFile ?? true });
          else [model.active, model.serving] = [null, { says, oneFile: true }];
        } else if (action === 'deploy') {
          const payload = await agent.deploy({ 'agent.py': code, ...(!oneFile && { 'data.txt': '' }) });
          expect(codesOf(payload)).toEqual(!on ? ['VERSIONING_DISABLED'] : fails ? ['BUILD_FAILED'] : []);
          if (on) model.deploy(fails ? null : { says, oneFile });
        } else if (action === 'rollback') {
          const works = on && !!model.versions[target - 1];
          expect((await agent.rollBack(target)).activated).toBe(works);
          if (works) model.serve(target);
        } else if (!model.serving || !(on || model.serving.oneFile)) {
          expect(codesOf(await agent.dispatch())).toEqual([
            model.serving ? 'VERSIONING_DISABLED' : 'NOT_DEPLOYED',
          ]);
        } else {
          if (on) model.adopt();
          expect(await agent.run()).toMatchObject({
            output: model.serving.says,
            version: on ? { number: model.active } : null,
          });
          dispatches++;
        }
        const statuses = model.versions.map((each, at) => [
          at + 1,
          !each ? 'FAILED' : at + 1 === model.active ? 'ACTIVE' : 'SUPERSEDED',
        ]);
        expect(await agent.statuses()).toEqual(Object.fromEntries(statuses));
      }
    });
    await fc.assert(property, { seed: 20270102, numRuns: 15, endOnFailure: true });
    expect(dispatches).toBeGreaterThan(15);
  },
);
