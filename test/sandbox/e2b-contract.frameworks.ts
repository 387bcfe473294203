import { useE2b } from '../support/e2b/stand-in.js';
import { ADMIN_KEY } from '../support/pawl.js';
import { driverContract } from './contract/index.js';

const e2b = useE2b();
driverContract({ variables: e2b.variables });

afterEach(() => {
  expect(e2b.live).toEqual([]);
  expect(e2b.boxes.filter(({ request }) => request.allow_internet_access !== false)).toEqual([]);
});
afterAll(() => expect(e2b.everything().includes(ADMIN_KEY)).toBe(false));
