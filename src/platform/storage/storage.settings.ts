import { Matches } from 'class-validator';
import { IntegerSetting, TextSetting } from '../config/settings.js';

export class StorageSettings {
  /** Where images are kept: a folder, or `s3://bucket/prefix`. Unset, it is `blobs` in the data folder. */
  @TextSetting('PAWL_BLOB_STORE')
  @Matches(/^(s3:\/\/[\w.-]+(\/[\w./-]*)?|(?!\w+:\/).+)$/i, {
    message: 'PAWL_BLOB_STORE must be a folder, or look like s3://bucket/prefix.',
  })
  location?: string;

  /** The address of the bucket's service, if that is not Amazon's. */
  @TextSetting('PAWL_S3_ENDPOINT')
  @Matches(/^https?:\/\/./i, { message: 'PAWL_S3_ENDPOINT must look like https://host:port.' })
  endpoint?: string;

  /** The bucket's region. */
  @TextSetting('AWS_REGION') region = 'us-east-1';
  /** A key that may get, put, delete and list under the prefix. Unset, the AWS SDK looks in its usual places. */
  @TextSetting('PAWL_S3_ACCESS_KEY_ID') accessKeyId?: string;
  /** The secret of `PAWL_S3_ACCESS_KEY_ID`. */
  @TextSetting('PAWL_S3_SECRET_ACCESS_KEY') secretAccessKey?: string;

  /** How much disk this machine's unpacked images may take. */
  @IntegerSetting('PAWL_CACHE_MIB') cacheMib = 10_240;
}
