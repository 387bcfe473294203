import { ChannelGuest } from '../channel/channel-guest.js';
import type { Wire } from '../channel/multiplexer.js';
import { GuestRun } from '../guest-run.js';
import type { PreparedSandbox } from '../sandbox.js';

const UNLIMITED = { memoryMib: Infinity, processes: Infinity, scratchMib: Infinity };

/** The near end of a channel to a `LocalMachine`. It resolves once the guest there is ready, which a debugger may put off. */
export async function reachLocalGuest(wire: Wire): Promise<PreparedSandbox> {
  const guest = await ChannelGuest.open(wire, () => void wire.writable.destroy());
  return new GuestRun(guest, UNLIMITED, {
    isResting: () => guest.isResting(),
    capMemory: () => Promise.resolve(() => Promise.resolve()),
  });
}
