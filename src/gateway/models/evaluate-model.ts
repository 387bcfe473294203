import { modelOf, modelsOf } from '../../projects/index.js';
import { coversModel } from '../../runs/index.js';
import type { ModelRequest } from '../call.js';
import type { Authority } from '../policy/authority.js';
import { deny, notGranted, revocationOf, type Denial } from '../policy/denial.js';
import type { ModelPermit } from '../policy/permit.js';
import { ENDPOINTS } from './endpoints.js';
import { findVendorPower } from './vendor-powers.js';

export function evaluateModel(
  authority: Authority,
  request: ModelRequest,
  revoked: readonly string[],
): ModelPermit | Denial {
  const endpoint = ENDPOINTS.get(request.endpoint);
  if (!endpoint) {
    const served = [...ENDPOINTS.keys()].join(', ');
    return deny(
      'NOT_IN_MANIFEST',
      `The gateway does not serve /v1/${request.endpoint}. It serves POST to ${served}.`,
    );
  }
  if (request.fault) return deny('ARGUMENTS_INVALID', request.fault);
  const { snapshot, agent } = authority;
  const asked = request.args.model;
  const names = agent ? modelsOf(agent) : [];
  const fitting = names.flatMap((name) => {
    const model = snapshot && modelOf(snapshot.graph, name);
    return model && (name === asked || model.id === asked) ? [{ name, model }] : [];
  });
  const found = fitting.find(
    ({ model: { provider } }) => provider.type === endpoint.vendor || provider.type === 'mock',
  );
  if (!found) {
    const wanted = `the model ${JSON.stringify(asked ?? null).slice(0, 200)}`;
    return notGranted(
      authority,
      fitting.length > 0 ? `${wanted} through the ${endpoint.vendor} API` : wanted,
      names,
    );
  }
  const { name, model } = found;
  if (revoked.some((target) => coversModel(target, name, model.id))) return revocationOf(name);
  const power = findVendorPower(request.args);
  return power
    ? deny(
        'NOT_IN_MANIFEST',
        `The request has ${power}, which would act at the vendor, outside the manifest.`,
      )
    : { kind: 'model', model, endpoint };
}
