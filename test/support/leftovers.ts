/** What has to be ended when the running test is over, or its file. */
export const leftovers = { test: [] as (() => unknown)[], file: [] as (() => unknown)[] };
