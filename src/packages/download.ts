/** What a download may know besides its requirements, and where it reports. */
export interface DownloadJob {
  /** The versions in a project's lock file, to take where they fit. `path` is where npm placed one. */
  locked?: { name: string; version: string; path?: string }[];
  /** Requirements that hold only if something else asks for their package. */
  constraints?: string[];
  /** What is going on now. */
  progress: (line: string) => void;
  /** For a result that whoever asked would not expect. */
  warn: (message: string) => void;
}

export const QUIET_DOWNLOAD: DownloadJob = { progress: () => undefined, warn: () => undefined };
