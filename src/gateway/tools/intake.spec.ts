import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { Intake, Line } from './intake.js';

const LARGE = randomBytes(2_000_003);
const NEVER = new AbortController().signal;

async function arrived(line: Line, content: Buffer) {
  const chunks = Array.from({ length: Math.ceil(content.length / 65_536) }, (_, n) =>
    content.subarray(n * 65_536, (n + 1) * 65_536),
  );
  const intake = new Intake(line);
  const arrival = await intake.receive({ status: 200, headers: {}, body: Readable.from(chunks) });
  return {
    close: () => intake.close(),
    load: async (signal = NEVER) => (await intake.load(arrival, signal)).body,
  };
}

it('loads one large answer at a time, lets small ones pass, and skips those that are no longer wanted', async () => {
  const line = new Line();
  const [first, cancelled, last] = [
    await arrived(line, LARGE),
    await arrived(line, LARGE),
    await arrived(line, LARGE),
  ];
  expect((await first.load()).equals(LARGE)).toBe(true);

  const ended: string[] = [];
  const skipping = cancelled.load(AbortSignal.abort('cancelled')).catch((reason) => ended.push(reason));
  const loading = last.load();
  expect((await (await arrived(line, Buffer.from('small'))).load()).toString()).toBe('small');
  await turn();
  expect(ended).toEqual([]);

  await first.close();
  await skipping;
  expect(ended).toEqual(['cancelled']);
  await cancelled.close();
  expect((await loading).equals(LARGE)).toBe(true);
  await last.close();
});
