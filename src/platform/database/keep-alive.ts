/** Without probes, a connection whose peer vanished would wait two hours to learn of it. */
export const NOTICE_DEAD_PEERS = { keepAlive: true, keepAliveInitialDelayMillis: 5000 };
