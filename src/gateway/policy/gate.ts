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
  const interrupts = policies.flatMap(({ hitl }) => hitl.interruptOn[call.tool] ?? []);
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

function asksApproval({ approvals, effects, hitl }: Policy, call: CallName, operation: Operation): boolean {
  return (
    approvals.requireAllTools ||
    grantsCover(approvals.requiredFor, call) ||
    call.tool in hitl.interruptOn ||
    operation.effects.some((effect) => coversEffect(effects?.permitWithApproval ?? [], effect))
  );
}
