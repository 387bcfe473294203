/** What a run knows of itself. It is the same in every attempt. */
export interface Run {
  id: string;
  agent: string;
  /** The version's number. Null on the single-file path. */
  version: number | null;
  environment: string;
  session: string | null;
}
