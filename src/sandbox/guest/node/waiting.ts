// How a member waits for the gateway's answer, while the agent's other promises go on.
import type { Socket } from 'node:net';
import { send } from './channel.js';
import { Droppable, patchRaces } from './droppable.js';
import * as gateway from './gateway.js';
import { encodeArguments, unlessRefused } from './request.js';
import { real } from './timers.js';

const LOOK_MS = 30;
const OCCUPATIONS = /^(Timeout|Immediate|ProcessWrap|FSReq)/;

patchRaces();

interface Manner {
  /** Once nobody wants its answer it is given up, and it is asked anew if somebody does again. */
  hangsUp?: boolean;
  /** It is not sent before this. */
  after?: Promise<void>;
  onEnd?: () => void;
}

/** A wait that has lost its race does not keep the process alive. */
export function waitAt<Result>(
  member: string,
  args: Record<string, unknown>,
  manner: Manner = {},
): Promise<Result> {
  const waited = new Droppable<Result>((resolve, reject) => {
    const request = gateway.prepare(`/sdk/${member}`, encodeArguments(member, args));
    let socket: Socket | undefined;
    let isOver = false;
    const ask = (): void => {
      const sent = request();
      socket = sent.socket;
      watchOccupation(sent.reply);
      const end = (): void => {
        if (socket !== sent.socket) return;
        isOver = true;
        manner.onEnd?.();
        sent.reply.then((reply) => resolve(JSON.parse(unlessRefused(reply).text) as Result)).catch(reject);
      };
      sent.reply.then(end, end);
    };
    const reconsider = (): void => {
      if (isOver) return;
      if (waited.isWanted) return void (socket?.ref() ?? (manner.hangsUp && ask()));
      if (!manner.hangsUp) return void socket?.unref();
      socket?.destroy();
      socket = undefined;
    };
    // A loop may put the loser of one race straight into the next.
    queueMicrotask(() => (waited.onChange = () => void real.setImmediate(reconsider)));
    if (manner.after) void manner.after.then(ask).then(reconsider);
    else ask();
  });
  return waited;
}

let open = 0;
let looking: NodeJS.Timeout | undefined;
let hasSaid = false;

/** From outside, a process that has a timer or a subprocess looks the same as one that only waits. */
function watchOccupation(reply: Promise<unknown>): void {
  open++;
  looking ??= real.setInterval(look, LOOK_MS).unref();
  const leave = (): void => void open--;
  reply.then(leave, leave);
}

function look(): void {
  const occupied = open > 0 && process.getActiveResourcesInfo().some((kind) => OCCUPATIONS.test(kind));
  if (occupied !== hasSaid) send({ type: 'tape', occupied });
  hasSaid = occupied;
  if (open > 0) return;
  real.clearInterval(looking);
  looking = undefined;
}
