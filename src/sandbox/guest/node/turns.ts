// The agent's timers, and the ends of its steps, take turns with its answers, in an order that the gateway records.
// One connection carries a JSON line for each turn that is wanted, and brings `>name` when it has come.
import type { Socket } from 'node:net';
import { builtin } from './channel.js';
import { connectToGateway } from './gateway.js';
import { currentScope } from './places.js';

const HEAD = 'POST /turns HTTP/1.1\r\nhost: pawl\r\ntransfer-encoding: chunked\r\n\r\n';

const waiting = new Map<string, Turn>();
const keepingAlive = new Set<Turn>();
const { setImmediate } = globalThis;
let line: Socket | undefined;
let coming = 0;

export class Turn {
  private isWithdrawn = false;

  /** In a replay it may come sooner than `ms`, unless it is `exact`. */
  constructor(
    private readonly name: string,
    when: { ms: number; ageMs?: number; exact?: boolean; step?: string },
    private readonly take: () => void,
  ) {
    waiting.set(name, this);
    tell({ ask: name, step: currentScope().handle, ...when });
  }

  keepAlive(): void {
    if (waiting.get(this.name) !== this) return;
    keepingAlive.add(this);
    line?.ref();
  }

  withdraw(): void {
    this.isWithdrawn = true;
    if (this.leave()) tell({ withdraw: this.name });
  }

  /** It runs ahead of any answer that came after it. As between real timers, promises settle before the next one does. */
  come(): void {
    this.leave();
    const isFirst = coming++ === 0;
    if (isFirst) process.nextTick(this.take);
    setImmediate(() => {
      coming--;
      if (!isFirst && !this.isWithdrawn) this.take();
    });
  }

  private leave(): boolean {
    keepingAlive.delete(this);
    if (keepingAlive.size === 0) line?.unref();
    return waiting.get(this.name) === this && waiting.delete(this.name);
  }
}

function tell(message: object): void {
  const text = `${JSON.stringify(message)}\n`;
  (line ??= open()).write(`${Buffer.byteLength(text).toString(16)}\r\n${text}\r\n`);
}

function open(): Socket {
  const input = connectToGateway().unref();
  input.write(HEAD);
  builtin('node:readline')
    .createInterface({ input })
    .on('line', (text) => text.startsWith('>') && waiting.get(text.slice(1))?.come())
    .on('error', () => undefined);
  return input;
}
