import { Matches } from 'class-validator';
import { IntegerSetting, TextSetting } from '../config/settings.js';

export class StorageSettings {
  /** A folder, or `s3://bucket/prefix`. Unset, it is `blobs` in the data folder. */
  @TextSetting('PAWL_BLOB_STORE')
  @Matches(/^(s3:\/\/[\w.-]+(\/[\w./-]*)?|(?!\w+:\/).+)$/i, {
    message: 'PAWL_BLOB_STORE must be a folder, or look like s3://bucket/prefix.',
  })
  location?: string;

  @TextSetting('PAWL_S3_ENDPOINT')
  @Matches(/^https?:\/\/./i, { message: 'PAWL_S3_ENDPOINT must look like https://host:port.' })
  endpoint?: string;

  @TextSetting('AWS_REGION') region = 'us-east-1';
  /** Without these two, the SDK looks for credentials in its usual places. */
  @TextSetting('PAWL_S3_ACCESS_KEY_ID') accessKeyId?: string;
  @TextSetting('PAWL_S3_SECRET_ACCESS_KEY') secretAccessKey?: string;

  @IntegerSetting('PAWL_CACHE_MIB') cacheMib = 10_240;
}
