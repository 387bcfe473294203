import { Module } from '@nestjs/common';
import { OptionsSlot, PLATFORM_OPTIONS, type PlatformOptions } from './config/options.js';
import { PlatformSettings } from './config/platform.settings.js';
import { configProvider, provideSettings } from './config/settings.js';
import { Database } from './database/database.js';
import { Signals } from './database/signals.js';
import { HttpClient } from './http/http-client.js';
import { HttpSettings } from './http/http.settings.js';
import { Headroom } from './headroom/headroom.js';
import { Fitness } from './queue/fitness.js';
import { Lease } from './queue/lease.js';
import { Queue } from './queue/queue.js';
import { BlobStore } from './storage/blob-store.js';
import { DataFolder } from './storage/data-folder.js';
import { FolderCache } from './storage/folder-cache.js';
import { Sweeper } from './storage/sweeper.js';
import { openBlobStore } from './storage/open-blob-store.js';
import { StorageSettings } from './storage/storage.settings.js';
import { Metrics } from './telemetry/metrics.js';

const shared = [
  OptionsSlot,
  Signals,
  Queue,
  Lease,
  Fitness,
  Headroom,
  Metrics,
  DataFolder,
  FolderCache,
  HttpClient,
];

@Module({
  providers: [
    ...shared,
    Sweeper,
    configProvider,
    provideSettings(PlatformSettings),
    provideSettings(StorageSettings),
    { provide: BlobStore, inject: [DataFolder, StorageSettings], useFactory: openBlobStore },
    provideSettings(HttpSettings),
    { provide: PLATFORM_OPTIONS, inject: [OptionsSlot], useFactory: (slot: OptionsSlot) => slot.filled },
    {
      provide: Database,
      inject: [PLATFORM_OPTIONS, PlatformSettings],
      useFactory: (options: PlatformOptions, settings: PlatformSettings) =>
        Database.open(options, settings.poolSize),
    },
  ],
  exports: [...shared, configProvider, PLATFORM_OPTIONS, PlatformSettings, HttpSettings, Database, BlobStore],
})
export class PlatformModule {}
