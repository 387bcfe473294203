import { Injectable, Logger } from '@nestjs/common';
import { messageOf, sha256 } from '../../platform/index.js';
import { DataFolder, SingleFlight } from '../../platform/storage/index.js';
import { COMPILE_PYTHON } from '../machine/toolchain.js';
import { quote } from '../machine/quote.js';
import { GUEST, type Archive } from '../sandbox.js';
import { Account, UnknownSourceError } from './account.js';
import { BaseRecords } from './base.store.js';
import { at, PLACES, ROOT, unpack } from './layout.js';
import type { Machine } from './machine.js';
import { Template, type Toolchain } from './template.js';
import { packToolbox } from './toolbox.js';

interface Toolbox {
  tar: Buffer;
  digest: string;
}

/**
 * Uploads each layer once, to a machine that is then saved as its base. No guest ever runs in that one, and each guest
 * gets a copy of its own, so nothing that a guest writes can reach another.
 */
@Injectable()
export class Bases {
  private readonly logger = new Logger('E2B');
  private readonly toolboxes = new WeakMap<Toolchain, Toolbox>();
  private readonly uploads = new SingleFlight<string>();

  constructor(
    private readonly account: Account,
    private readonly template: Template,
    private readonly records: BaseRecords,
    private readonly data: DataFolder,
  ) {}

  /** A machine that holds Pawl's programs and the layer. Its caller has to end it. */
  async start(toolchain: Toolchain, layer: Archive | null): Promise<Machine> {
    const toolbox = await this.toolboxFor(toolchain);
    const name = `pawl-${sha256([toolchain.digest, toolbox.digest, layer?.digest].join()).slice(0, 32)}`;
    const known = await this.records.use(name);
    try {
      if (known) return await this.account.start(known);
    } catch (error) {
      // Somebody has deleted it, or the key is now another account's.
      if (!(error instanceof UnknownSourceError)) throw error;
      await this.records.forget(known!);
    }
    const upload = async (): Promise<string> =>
      (await this.records.use(name)) ?? this.upload(name, toolchain, toolbox, layer);
    return this.account.start(await this.uploads.run(name, upload));
  }

  private async toolboxFor(toolchain: Toolchain): Promise<Toolbox> {
    const known = this.toolboxes.get(toolchain);
    if (known) return known;
    const tar = await packToolbox(this.data, toolchain);
    const toolbox = { tar, digest: sha256(tar) };
    this.toolboxes.set(toolchain, toolbox);
    return toolbox;
  }

  private async upload(
    name: string,
    toolchain: Toolchain,
    { tar }: Toolbox,
    layer: Archive | null,
  ): Promise<string> {
    const python = quote(toolchain.interpreters.PYTHON.executable);
    const snapshotId = await this.template.withMachineOf(toolchain, async (machine) => {
      await machine.put(`${ROOT}.tar`, () => [tar]);
      await machine.run(
        `${unpack(ROOT)}; cd ${at(PLACES.kit.PYTHON)}; ${python} -I -S -c ${quote(COMPILE_PYTHON)} ${GUEST.kit}`,
      );
      if (layer) {
        const folder = at(PLACES.layer);
        await machine.put(`${folder}.tar`, () => layer.read());
        await machine.run(unpack(folder));
        await machine.run(`rm -f ${folder}.tar`);
      }
      return machine.snapshot(name);
    });
    await this.records.record(name, snapshotId);
    await this.prune();
    return snapshotId;
  }

  /** Only an upload adds a base, so that is when old ones go. One that is needed after all is uploaded again. */
  private async prune(): Promise<void> {
    const remove = async (snapshotId: string): Promise<void> => {
      try {
        await this.account.deleteSnapshot(snapshotId);
        await this.records.forget(snapshotId);
      } catch (error) {
        this.logger.warn(`Could not delete the snapshot ${snapshotId}: ${messageOf(error)}`);
      }
    };
    await Promise.all((await this.records.unused()).map(remove));
  }
}
