import { portableContract } from '../sandbox/contract/portable.js';
import { grant, LOOPBACK } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { newName, runLocal } from './support.js';

const pawl = usePawl({ ...LOOPBACK, worker: false });

portableContract(async (files, { params = {}, grant: granted }) => {
  const name = newName();
  if (granted) await grant(pawl, name, granted);
  const local = runLocal(pawl, name, files, ['--params', JSON.stringify(params)]);
  await local.ended;
  return pawl.run(await local.id());
});
