import { Any } from 'typeorm';
import { validate as isUuid } from 'uuid';
import type { Sql } from '../../platform/database/index.js';
import { DomainError, MIB, throwFaults, type JsonObject } from '../../platform/index.js';
import type { ParamsSchema } from '../../versions/index.js';
import { StoredFile } from './file.entity.js';

/** The params that may name a file, and their values. */
export interface FileParams {
  params: string[];
  ids: string[];
}

/** A workflow declares no types, so it keeps whatever its input names, for the steps to come. */
export function fileParamsOf(params: JsonObject | null, schema: ParamsSchema | 'any'): FileParams {
  const names = Object.keys(params ?? {}).filter(
    (name) =>
      isUuid(params?.[name]) &&
      (schema === 'any'
        ? !name.includes('\0')
        : schema?.some((field) => field.name === name && field.type === 'file')),
  );
  return { params: names, ids: names.map((name) => params?.[name] as string) };
}

/** Refuses files that the environment lacks, or that are too much for one sandbox. */
export async function assertFilesFit(
  sql: Sql,
  environment: string,
  { params, ids }: FileParams,
  maxMib: number,
): Promise<void> {
  if (ids.length === 0) return;
  const found = await sql.repository(StoredFile).findBy({ environment, id: Any(ids) });
  throwFaults(
    params
      .filter((_, index) => !found.some(({ id }) => id === ids[index]))
      .map((field) => ({
        code: 'FILE_NOT_FOUND',
        message: `${field} names no file of this environment. One that no run has is kept for a day. Upload it again.`,
        field,
      })),
  );
  const bytes = found.reduce((sum, file) => sum + file.bytes, 0);
  if (bytes <= maxMib * MIB) return;
  const message = `The files have ${bytes} bytes together, over the limit of ${maxMib} MiB (PAWL_MAX_FILE_MIB).`;
  throw new DomainError('LIMIT_EXCEEDED', message, { field: 'params' });
}
