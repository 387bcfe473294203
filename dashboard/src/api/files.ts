import { Refusal, send, type AnswerError } from './http';
import { proofHeader } from './session';

/** Gives the id that a `file` param takes. */
export async function upload(environment: string, file: File, signal: AbortSignal): Promise<string> {
  const query = new URLSearchParams({ name: file.name, environment });
  const headers = { ...proofHeader(), 'content-type': 'application/octet-stream' };
  return (await send<{ id: string }>(`/files?${query.toString()}`, { headers, body: file, signal })).id;
}

/** A plain link would lack the session's proof. */
export async function download(path: string, name: string): Promise<void> {
  const response = await fetch(path, { headers: proofHeader() });
  if (!response.ok) throw Refusal.of(((await response.json()) as { errors: AnswerError[] }).errors);
  save(name, await response.blob());
}

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
