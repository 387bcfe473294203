import {
  callName,
  coversEffect,
  grantsCover,
  type CallName,
  type Operation,
  type Policy,
} from '../../projects/index.js';
import { Decision, type Gate } from '../../runs/index.js';

const BY_DEFAULT = [Decision.APPROVE, Decision.REJECT];

/** The approval that a call needs, if any. Where policies differ, the strictest of each term holds. */
export function gateOf(policies: readonly Policy[], call: CallName, operation: Operation): Gate | null {
  if (!operation.requiresApproval && !policies.some((policy) => asksApproval(policy, call, operation)))
    return null;
  const interrupts = policies.flatMap((policy) => interruptOf(policy, call) ?? []);
  const allowed = Object.values(Decision).filter((decision) =>
    interrupts.every(({ allowedDecisions }) =>
      allowedDecisions.some((each) => each === decision.toLowerCase()),
    ),
  );
  const prefix = policies.find(({ hitl }) => hitl.descriptionPrefix)?.hitl.descriptionPrefix;
  const text =
    interrupts.find(({ description }) => description)?.description ?? operation.description ?? '${uses}';
  const timeouts = policies.flatMap(({ approvals }) => approvals.timeoutSeconds ?? []);
  return {
    description: (prefix ? `${prefix}: ${text}` : text).replaceAll('${uses}', () => callName(call)),
    allowedDecisions: interrupts.length === 0 ? BY_DEFAULT : allowed.length > 0 ? allowed : [Decision.REJECT],
    timeoutSeconds: timeouts.length > 0 ? Math.min(...timeouts) : undefined,
  };
}

/** Within one policy, an operation's own entry takes the place of its tool's. */
function interruptOf({ hitl }: Policy, call: CallName): Policy['hitl']['interruptOn'][string] | undefined {
  return hitl.interruptOn[callName(call)] ?? hitl.interruptOn[call.tool];
}

function asksApproval(policy: Policy, call: CallName, operation: Operation): boolean {
  const { approvals, effects } = policy;
  return (
    approvals.requireAllTools ||
    grantsCover(approvals.requiredFor, call) ||
    interruptOf(policy, call) !== undefined ||
    operation.effects.some((effect) => coversEffect(effects?.permitWithApproval ?? [], effect))
  );
}
