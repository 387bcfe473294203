import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { NoSuchKey, paginateListObjectsV2, S3 } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import type { OnApplicationShutdown } from '@nestjs/common';
import { BlobStore, type StoredBlob } from './blob-store.js';
import type { DataFolder } from './data-folder.js';
import type { StorageSettings } from './storage.settings.js';

/** Blobs as objects in a bucket, on Amazon S3 or a server that speaks its API. */
export class S3BlobStore extends BlobStore implements OnApplicationShutdown {
  private readonly client: S3;
  private readonly bucket: string;
  private readonly prefix: string;

  constructor(data: DataFolder, url: URL, settings: StorageSettings) {
    super(data);
    const { endpoint, region, accessKeyId, secretAccessKey } = settings;
    this.bucket = url.hostname;
    this.prefix = `${url.pathname}/`.replace(/\/+/g, '/').slice(1);
    this.client = new S3({
      endpoint,
      region,
      forcePathStyle: endpoint !== undefined,
      credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined,
      // Every read is checked against its digest, and many other servers lack Amazon's own checksums.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: { connectionTimeout: 5000, socketTimeout: 30_000 },
    });
  }

  async remove(digest: string): Promise<void> {
    await this.client.deleteObject(this.placeOf(digest));
  }

  async check(): Promise<void> {
    await this.client.listObjectsV2({ Bucket: this.bucket, Prefix: this.prefix, MaxKeys: 1 });
  }

  onApplicationShutdown(): void {
    this.client.destroy();
  }

  protected async save(digest: string, file: string): Promise<void> {
    const params = { ...this.placeOf(digest), Body: createReadStream(file) };
    await new Upload({ client: this.client, params }).done().finally(() => params.Body.destroy());
  }

  protected async open(digest: string): Promise<Readable | null> {
    try {
      return (await this.client.getObject(this.placeOf(digest))).Body as Readable;
    } catch (error) {
      if (error instanceof NoSuchKey) return null;
      throw error;
    }
  }

  protected async *entries(): AsyncGenerator<StoredBlob> {
    const pages = paginateListObjectsV2(
      { client: this.client },
      { Bucket: this.bucket, Prefix: this.prefix },
    );
    for await (const { Contents = [] } of pages) {
      for (const { Key = '', Size = 0 } of Contents)
        yield { digest: Key.slice(this.prefix.length), bytes: Size };
    }
  }

  private placeOf(digest: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: this.prefix + digest };
  }
}
