/** One run of retention. */
export interface Pass {
  dryRun: boolean;
  signal?: AbortSignal;
}
