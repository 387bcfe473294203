import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { DomainError } from '../errors.js';
import type { BlobStore } from './blob-store.js';
import type { DataFolder } from './data-folder.js';
import { FolderBlobStore } from './folder-blob-store.js';
import type { StorageSettings } from './storage.settings.js';

export async function openBlobStore(data: DataFolder, settings: StorageSettings): Promise<BlobStore> {
  const { location, accessKeyId, secretAccessKey } = settings;
  // Pawl's own folder is made again whenever it is missing. Another may be a share that is not mounted just now.
  if (location === undefined) {
    data.part('blobs');
    return new FolderBlobStore(data, () => data.part('blobs'));
  }
  if (!/^s3:/i.test(location)) {
    await mkdir(location, { recursive: true, mode: 0o700 });
    return new FolderBlobStore(data, () => resolve(location));
  }
  if (!accessKeyId !== !secretAccessKey)
    throw new DomainError('BAD_SETTING', 'Set both PAWL_S3_ACCESS_KEY_ID and PAWL_S3_SECRET_ACCESS_KEY.');
  // The SDK is large, so only those who use it load it.
  const { S3BlobStore } = await import('./s3-blob-store.js');
  return new S3BlobStore(data, new URL(location), settings);
}
