import { Module } from '@nestjs/common';
import { PlatformModule, provideSettings } from '../../platform/index.js';
import type { Driver } from '../driver.js';
import { Account } from './account.js';
import { BaseRecords, BaseStore } from './base.store.js';
import { Bases } from './bases.js';
import { Cells } from './cells.js';
import { E2bBase } from './e2b-base.entity.js';
import { E2bDownloader } from './e2b-downloader.js';
import { E2bSandbox } from './e2b-sandbox.js';
import { E2bSettings } from './e2b.settings.js';
import { Template } from './template.js';
import { checkAccount, tryAccount } from './trial.js';

@Module({
  imports: [PlatformModule],
  providers: [
    provideSettings(E2bSettings),
    Account,
    Template,
    { provide: BaseRecords, useClass: BaseStore },
    Bases,
    Cells,
    E2bSandbox,
    E2bDownloader,
  ],
  exports: [E2bSandbox, E2bDownloader],
})
class E2bModule {}

export const e2b: Driver = {
  module: E2bModule,
  sandbox: E2bSandbox,
  downloader: E2bDownloader,
  entities: [E2bBase],
  check: checkAccount,
  trial: tryAccount,
};
