import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** One process's line to PostgreSQL, which a test can break. */
export class DatabaseLine {
  url = '';
  /** How many connections it has turned away. */
  refused = 0;
  private down = false;
  private abrupt = false;
  private trap?: { text: string; passes: boolean; sprung: () => void };
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((client) => this.join(client));

  private constructor(private readonly target: URL) {}

  static async to(database: string) {
    const line = new DatabaseLine(new URL(database));
    await once(line.server.listen(0, '127.0.0.1').unref(), 'listening');
    const url = new URL(database);
    Object.assign(url, { search: '', host: `127.0.0.1:${(line.server.address() as AddressInfo).port}` });
    line.url = url.href;
    return line;
  }

  cut() {
    this.down = true;
    for (const socket of this.sockets) socket.destroy();
  }

  /** Cuts at the next statement that holds this text: before it arrives, or once it has been committed. */
  cutAt(text: string, when: 'before' | 'after') {
    return new Promise<void>((sprung) => (this.trap = { text, passes: when === 'after', sprung }));
  }

  /** Like a server with no connection to spare, it hangs up so abruptly that the client's socket fails. */
  reset() {
    this.down = this.abrupt = true;
    for (const socket of this.sockets) socket.destroy();
  }

  mend() {
    this.down = this.abrupt = false;
  }

  private join(client: Socket) {
    if (this.abrupt) return void (this.refused++, client.once('data', () => client.resetAndDestroy()));
    if (this.down) return void (this.refused++, client.destroy());
    const { hostname, port, searchParams } = this.target;
    const folder = searchParams.get('host');
    const server = folder ? connect(`${folder}/.s.PGSQL.${port || 5432}`) : connect(Number(port), hostname);
    for (const socket of [client.setNoDelay(), server]) {
      this.sockets.add(socket);
      socket.on('error', () => undefined).on('close', () => (client.destroy(), server.destroy()));
    }
    server.pipe(client);
    client.on('data', (chunk) => {
      const { trap } = this;
      if (!trap || !chunk.includes(trap.text)) return void server.write(chunk);
      this.trap = undefined;
      const spring = () => (this.cut(), trap.sprung());
      if (!trap.passes) return spring();
      server.unpipe(client).once('data', spring).resume().write(chunk);
    });
  }
}
