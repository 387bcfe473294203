import type { Duplex } from 'node:stream';
import { MIB } from '../../platform/index.js';
import { modelOf, type Hydrated } from '../../projects/index.js';
import type { Recorder } from '../../sandbox/index.js';
import type { Steps } from '../attempt/steps.js';
import type { GatewaySettings } from '../gateway.settings.js';
import type { Authority } from '../policy/authority.js';
import { GuestFiles, type FileSource } from './guest-files.js';
import { GuestRecorder, type Memory } from './guest-recorder.js';
import { GuestServer, type Answers } from './guest-server.js';

/** What a sandbox needs to reach the gateway. */
export interface GuestLink {
  /** The id of the agent's model. */
  model: string | null;
  onConnection: (socket: Duplex) => void;
  recorder: Recorder;
}

/** What an agent's code runs against: an attempt of its own run, or the rehearsal of another. */
export interface Host {
  readonly snapshot: Hydrated | null;
  /** Fires when the work has to stop. */
  readonly signal: AbortSignal;
  readonly log: (output: Buffer | string) => void;
  /** What a sandbox needs if it is to repeat an earlier attempt. Null when there is none to repeat. */
  readonly replayVariables: Record<string, string> | null;
  /** Serves the sandbox of the hosted agent of this name. */
  host(name: string): GuestLink;
}

/** `calls` decides where answers come from. Nothing else in a link can reach outside. */
export function linkGuest(
  state: Memory & FileSource & { services: { settings: GatewaySettings } },
  calls: Answers,
  steps: Steps,
  authority: Authority,
): GuestLink {
  const { snapshot, agent } = authority;
  const { maxCallMib, maxTransferMib } = state.services.settings;
  const limits = { maxBytes: maxCallMib * MIB, maxTransferBytes: maxTransferMib * MIB };
  const recorder = new GuestRecorder(state, limits.maxBytes);
  let server: GuestServer | undefined;
  return {
    recorder,
    model: (snapshot && agent?.model && modelOf(snapshot.graph, agent.model)?.id) || null,
    onConnection: (socket) => {
      server ??= new GuestServer(calls, steps, recorder, new GuestFiles(state), authority, limits);
      server.accept(socket);
    },
  };
}
