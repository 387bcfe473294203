import { decodeText, DomainError } from '../platform/index.js';
import { readUploads, type FileTree, type Upload, type UploadLimits } from '../platform/storage/index.js';
import { ENTRYPOINT, REQUIREMENTS_FILE, SOURCE_FILE, type Runtime } from '../runtimes/index.js';

/** An upload as a version stores it: source files become plain UTF-8, and data stays as it came. */
export function readAgentFiles(runtime: Runtime, uploads: readonly Upload[], limits: UploadLimits): FileTree {
  const entrypoint = ENTRYPOINT[runtime];
  const files = new Map<string, Buffer>();
  for (const [given, content] of readUploads(uploads, limits)) {
    // On Windows and macOS, Requirements.txt is requirements.txt.
    const special = [entrypoint, REQUIREMENTS_FILE[runtime]].find((name) => name === given.toLowerCase());
    const path = special ?? given;
    files.set(
      path,
      special || SOURCE_FILE[runtime].test(path) ? Buffer.from(decodeText(content, path)) : content,
    );
  }
  if (files.has(entrypoint)) return files;
  const misplaced = [...files.keys()].find((path) => /(^|\/)agent\.[^/]+$/i.test(path));
  const hint = misplaced ? `There is ${misplaced}: move or rename it.` : 'Add it.';
  throw new DomainError(
    'NO_ENTRYPOINT',
    `This agent starts at ${entrypoint}, at the top of its files. ${hint}`,
    { file: entrypoint },
  );
}
