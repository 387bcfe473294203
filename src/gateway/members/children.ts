import { z } from 'zod';
import { DomainError } from '../../platform/index.js';
import { WaitKind, type ChildRunsService } from '../../runs/index.js';
import type { Authority } from '../policy/authority.js';
import { member, type Member } from './member.js';

export const start = (children: ChildRunsService): Member =>
  member({
    args: z.strictObject({ agent: z.string().max(200), params: z.unknown() }),
    changes: true,
    async answer({ agent, params }, call) {
      const { snapshot, agent: own } = call.authority;
      if (!snapshot || !own?.agents?.includes(agent)) throw notGranted(call.authority, agent);
      const child = await children.prepare(call.run, snapshot, agent, params);
      return call.commit((tx) => children.start(tx, call.run, child).then(() => child.id));
    },
  });

export const result = (children: ChildRunsService): Member =>
  member({
    args: z.strictObject({ id: z.guid().toLowerCase() }),
    changes: false,
    async answer({ id }, call) {
      if (!(await children.isChildOf(call.run, id)))
        throw new DomainError('RUN_NOT_FOUND', `This run has started no child ${id}.`);
      return call.wait({ kind: WaitKind.CHILD, subject: id });
    },
  });

function notGranted({ holder, agent }: Authority, wanted: string): DomainError {
  const mend = agent?.agents
    ? `It may start: ${agent.agents.slice(0, 20).join(', ')}.`
    : `Add it to "agents" in the Agent's spec, and apply the project.`;
  return new DomainError(
    'NOT_GRANTED',
    `${holder} is not granted the agent ${JSON.stringify(wanted)}. ${mend}`,
  );
}
