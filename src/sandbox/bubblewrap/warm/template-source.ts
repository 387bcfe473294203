import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Runtime } from '../../../runtimes/index.js';
import { addressesOf } from '../../channel/addresses.js';
import { Interpreters } from '../../machine/interpreters.js';
import type { Contents } from '../../machine/contents.js';
import { Bubblewrap } from '../bubblewrap.js';
import { framed, type Survey } from './code-survey.js';
import { Conduct } from './conduct.js';
import { Lessons, modulesIn } from './lessons.js';
import { PackageBundles } from './package-bundles.js';
import { Template } from './template.js';

/** A template that knew only the leading imports would leave most of a library to each run. */
const MAX_WAIT_FOR_LESSON_MS = 6000;

/** Starts templates. A Node one has its image mounted. A Python one has only a layer, and is told what to load. */
@Injectable()
export class TemplateSource {
  constructor(
    private readonly bubblewrap: Bubblewrap,
    private readonly bundles: PackageBundles,
    private readonly interpreters: Interpreters,
  ) {}

  lessonsFor({ layer }: Contents): Lessons {
    const roots = this.interpreters.get(Runtime.PYTHON).then(
      ({ libraries, version }) => {
        const standard = join(libraries, `python${version.replace(/\.\d+$/, '')}`);
        return [standard, join(standard, 'lib-dynload'), ...(layer ? [layer] : [])];
      },
      () => [],
    );
    return new Lessons(roots);
  }

  async start(contents: Contents, survey: Survey, lessons: Lessons): Promise<Template> {
    const isPython = contents.runtime === Runtime.PYTHON;
    const orders = isPython ? await this.ordersFor(contents, survey, lessons) : { modules: [], models: [] };
    const bundle = await this.bundles.ensure(contents, survey);
    const process = await this.bubblewrap.startTemplate({ ...contents, bundle }, survey);
    process.channel.write(framed(orders));
    const proc = await process.proc;
    const conduct = isPython && contents.layer ? new Conduct(proc, contents.resources) : undefined;
    return new Template(process, proc, addressesOf(contents.network).length, conduct);
  }

  private async ordersFor(
    { layer }: Contents,
    { imports, changes }: Survey,
    lessons: Lessons,
  ): Promise<object> {
    if (layer) await Promise.race([lessons.first, delay(MAX_WAIT_FOR_LESSON_MS, undefined, { ref: false })]);
    const leading = await lessons.existing(modulesIn(imports));
    await lessons.add(leading);
    const names = [...new Set([...leading, ...lessons.take()])];
    const [modules, models] = [false, true].map((isModel) =>
      names.filter((name) => name.includes(':') === isModel),
    );
    return { modules, models, leading: leading.length, changes };
  }
}
