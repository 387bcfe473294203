import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { MIB } from '../../../platform/index.js';
import { FolderCache } from '../../../platform/storage/index.js';
import { Runtime } from '../../../runtimes/index.js';
import type { Contents } from '../../machine/contents.js';
import { packCode, surveyCode, type Survey } from './code-survey.js';

export interface Surveyed extends Contents {
  /** Null for code that is always started cold. */
  survey: Survey | null;
}

const PACKS_BYTES = 64 * MIB;

/** Reads each folder of code once, and again if it has lost files and been made anew. */
@Injectable()
export class Surveys {
  private readonly surveys = new LRUCache<string, Pick<Surveyed, 'survey'>, string>({
    max: 10_000,
    ignoreFetchAbort: true,
    fetchMethod: async (_, __, { context }) => ({ survey: await surveyCode(context) }),
  });
  private readonly packs = new LRUCache<string, Buffer, string>({
    maxSize: PACKS_BYTES,
    sizeCalculation: ({ length }) => Math.min(length, PACKS_BYTES),
    ignoreFetchAbort: true,
    fetchMethod: (_, __, { context }) => packCode(context),
  });

  constructor(private readonly cache: FolderCache) {}

  async of(contents: Contents): Promise<Surveyed> {
    const { code, codeBytes, runtime } = contents;
    // A Python sandbox is made before its code is known, so the room for that comes in a few sizes.
    const rounded = MIB * 4 ** Math.ceil(Math.log2(Math.max(1, codeBytes / MIB)) / 2);
    return {
      ...contents,
      ...(await this.surveys.forceFetch(this.keyOf(code), { context: code })),
      codeBytes: runtime === Runtime.PYTHON ? rounded : codeBytes,
    };
  }

  packOf({ code }: Contents): Promise<Buffer> {
    return this.packs.forceFetch(this.keyOf(code), { context: code });
  }

  private keyOf(folder: string): string {
    return `${folder} ${this.cache.lend([folder]).stamp}`;
  }
}
