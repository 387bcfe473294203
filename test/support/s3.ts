import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** A real S3 server on loopback, with one bucket, kept in this folder. It needs rclone 1.65 or later. */
export async function startS3(folder: string) {
  mkdirSync(join(folder, 'bucket'), { recursive: true });
  const options = ['--addr=127.0.0.1:0', '--auth-key=test-id,test-secret', '--config=', '--dir-cache-time=0'];
  const child = spawn('rclone', ['serve', 's3', ...options, folder], { stdio: ['ignore', 'ignore', 'pipe'] });
  const endpoint = await new Promise<string>((resolve, reject) => {
    let said = '';
    child.on('error', reject).on('close', () => reject(new Error(`rclone did not start: ${said}`)));
    child.stderr.on('data', (chunk) => {
      said = (said + chunk).slice(-2000);
      const url = /http:\/\/127\.0\.0\.1:\d+/.exec(said)?.[0];
      if (url) resolve(url);
    });
  });
  const closed = once(child, 'close');
  return {
    variables: {
      PAWL_BLOB_STORE: 's3://bucket/pawl',
      PAWL_S3_ENDPOINT: endpoint,
      PAWL_S3_ACCESS_KEY_ID: 'test-id',
      PAWL_S3_SECRET_ACCESS_KEY: 'test-secret',
    },
    /** Where the blobs lie on disk. */
    blobs: join(folder, 'bucket', 'pawl'),
    stop: () => (child.kill('SIGKILL'), closed),
  };
}
