import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Repository } from 'typeorm';
import { InjectRepository } from '../platform/database/index.js';
import { FLAG_NAMES, FlagSource, type FlagName } from './flag-source.js';
import { StoredFlag } from './flag.entity.js';

@Injectable()
export class StoredFlagSource extends FlagSource {
  // The lifetime is what bounds how long two processes can disagree.
  private readonly reads = new LRUCache<FlagName, Promise<boolean>>({ max: FLAG_NAMES.length, ttl: 500 });

  constructor(@InjectRepository(StoredFlag) private readonly flags: Repository<StoredFlag>) {
    super();
  }

  isEnabled(name: FlagName): Promise<boolean> {
    const cached = this.reads.get(name);
    if (cached) return cached;
    const read = this.flags.existsBy({ name, enabled: true });
    this.reads.set(name, read);
    return read;
  }

  async set(name: FlagName, enabled: boolean): Promise<void> {
    await this.flags.upsert({ name, enabled }, ['name']);
    this.reads.delete(name);
  }
}
