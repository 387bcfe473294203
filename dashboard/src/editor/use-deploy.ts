import { useEffect, useEffectEvent, useState } from 'react';
import type { Fault } from '../api/http';
import { useViewer } from '../shell/viewer';
import type { DraftStore } from './draft-store';
import { withEdits } from './edits';
import { entrypointText, type Press } from './send-deploy';
import { useSource } from './source';
import type { Draft } from './use-draft';
import { useSending } from './use-sending';
import type { Standing } from './use-standing';

export type Outcome =
  | { is: 'sending' | 'unknown' | 'refused' | 'saved' }
  | { is: 'building' | 'ended'; version: NonNullable<Standing['saved']> };

export interface Deploy {
  start: (press: Press) => void;
  busy: boolean;
  outcome: Outcome | null;
  faults: readonly Fault[];
  /** What the last deploy asked for, while it is under way, unknown or has failed. */
  asked?: Press;
  /** What it asked for, if it was refused. */
  refused?: Press;
  forget: () => void;
}

const NO_FAULTS: readonly Fault[] = [];

/**
 * Sends the draft. What came of that is read from the server by the deploy's key, and not taken from the answer. So a
 * lost answer, a reload and a second tab all end in the same way.
 */
export function useDeploy(store: DraftStore, draft: Draft, standing: Standing, key: string): Deploy {
  const saved = standing.key === key ? standing.saved : null;
  const sending = useSending(store, draft, standing, saved !== null);
  const versioned = useViewer().flag.enabled;
  const sent = store.stored?.sent;
  const { tip } = standing;

  // With the flag off there is no version, and a save is known by its text.
  const isSingleFile =
    sent !== undefined &&
    !versioned &&
    tip.code === entrypointText(withEdits(draft.base.files, sent.edits), sent.options.entrypoint);
  const [singleFile, setSingleFile] = useState<{ key: string; code?: string }>();
  if (isSingleFile && singleFile?.key !== key) setSingleFile({ key, code: tip.code });

  const hasEnded = saved !== null && saved.status !== 'BUILDING';
  const hasFailed = hasEnded && saved.errors.length > 0;
  const hasPassed = sent !== undefined && (isSingleFile || (hasEnded && !hasFailed));
  const { data: source } = useSource(saved && hasPassed ? { number: saved.number } : tip);
  const result = hasPassed ? source : undefined;
  const settle = useEffectEvent(() => {
    if (result) draft.deployed(key, result);
    else if (hasFailed && sent && !draft.isEdited) draft.update({ sent: undefined });
  });
  useEffect(() => settle(), [result, hasFailed]);

  const refusal = !sent && sending.faults?.length ? sending.faults : undefined;
  const outcome = ((): Outcome | null => {
    if (saved && (!hasEnded || hasPassed)) return { is: 'building', version: saved };
    if (sending.isPending || isSingleFile) return { is: 'sending' };
    if (saved) return { is: 'ended', version: saved };
    if (sent) return { is: 'unknown' };
    if (refusal) return { is: 'refused' };
    return singleFile?.key === key && singleFile.code === tip.code ? { is: 'saved' } : null;
  })();
  return {
    start: sending.start,
    busy: outcome?.is === 'building' || sending.isPending || isSingleFile,
    outcome,
    faults: refusal ?? (outcome?.is === 'ended' ? outcome.version.errors : NO_FAULTS),
    asked: sent?.options ?? sending.pressed,
    refused: refusal && sending.pressed,
    forget: sending.reset,
  };
}
