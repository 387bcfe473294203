// Runs before each file. The files of one worker share their modules, so no other module may register a hook as it loads.
import 'reflect-metadata';
import { takeOverlaps } from './busy-clients.js';
import { leftovers } from './leftovers.js';
import './typescript-children.js';

const clearUp = (scope: keyof typeof leftovers) => async () => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  await Promise.all(leftovers[scope].splice(0).map((end) => end()));
  expect(takeOverlaps()).toEqual([]);
};

afterEach(clearUp('test'));
afterAll(clearUp('file'));
