import { graphql } from '../graphql.js';
import type { Session } from '../session.js';

const IS_WAITING = graphql(`query IsWaiting($id: ID!) { version(id: $id) { waitsForSlot } }`);
/** A worker with a free slot takes a build at once. */
const PATIENCE_MS = 1000;

/** Says so if no worker takes the build soon. It is only a courtesy, so it never fails a command. */
export function noticeWaitForSlot(session: Session, id: string): void {
  const look = async (): Promise<void> => {
    if ((await session.query(IS_WAITING, { id }))?.waitsForSlot)
      session.progress('Waiting for a free build slot. The build starts by itself, even if you leave.\n');
  };
  setTimeout(() => void look().catch(() => undefined), PATIENCE_MS).unref();
}
