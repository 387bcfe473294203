import { Injectable } from '@nestjs/common';
import { DomainError } from '../../platform/index.js';
import { DataFolder, type FileTree } from '../../platform/storage/index.js';
import { CERTIFICATES } from '../machine/etc.js';
import type { Archive, SandboxSpec } from '../sandbox.js';
import { Bases } from './bases.js';
import { Cell } from './cell.js';
import { at, GUEST_UID, PLACES, unpack } from './layout.js';
import type { Machine } from './machine.js';
import type { Toolchain } from './template.js';
import { packTree } from './toolbox.js';

/** For the machine's kernel, E2B's daemon, the keeper and the relay. */
const OWN_MEMORY_MIB = 384;

export interface CellSpec extends Pick<SandboxSpec, 'runtime' | 'layer' | 'resources' | 'network'> {
  code: Archive | { files: FileTree };
  work?: { files: FileTree };
}

/** Starts a machine from a base, and sends it what the base lacks. */
@Injectable()
export class Cells {
  constructor(
    private readonly bases: Bases,
    private readonly data: DataFolder,
  ) {}

  /** Its caller has to end it. */
  async open(toolchain: Toolchain, spec: CellSpec): Promise<Cell> {
    const { runtime, layer, resources, work } = spec;
    const neededMib = resources.memoryMib + OWN_MEMORY_MIB;
    if (neededMib > toolchain.memoryMib)
      throw new DomainError(
        'SANDBOX_TOO_SMALL',
        `A limit of ${resources.memoryMib} MiB needs an E2B template with ${neededMib} MiB of memory, and this one has ${toolchain.memoryMib}. Lower the limit, or build a template with a higher --memory-mb.`,
      );
    const machine = await this.bases.start(toolchain, layer === 'installer' ? null : layer);
    try {
      const codeBytes = await this.fill(machine, spec);
      return new Cell(machine, toolchain, { runtime, layer, resources, codeBytes, hasWork: !!work });
    } catch (error) {
      await machine.end();
      throw error;
    }
  }

  /** Gives the size of the code. */
  private async fill(machine: Machine, { code, work, network }: CellSpec): Promise<number> {
    const parts = Object.entries({
      [PLACES.code]: code,
      ...(work && { [PLACES.work]: work }),
      ...(network && { [PLACES.etc]: { files: trustFiles(network.certificate) } }),
    });
    await Promise.all(parts.map(([place, part]) => this.send(machine, at(place), part)));
    const commands = [
      ...parts.map(([place]) => unpack(at(place))),
      ...(work ? [`chown -R ${GUEST_UID}:${GUEST_UID} ${at(PLACES.work)}`] : []),
      `du -sB1 ${at(PLACES.code)}`,
    ];
    const printed = await machine.run(commands.join('; '));
    return Number.parseInt(printed.trim().split('\n').at(-1)!);
  }

  private async send(machine: Machine, folder: string, part: CellSpec['code']): Promise<void> {
    if (!('files' in part)) return machine.put(`${folder}.tar`, () => part.read());
    const tar = await packTree(this.data, part.files);
    return machine.put(`${folder}.tar`, () => [tar]);
  }
}

const trustFiles = (certificate: string): FileTree =>
  new Map(CERTIFICATES.map((path) => [path.slice('/etc/'.length), Buffer.from(certificate)]));
