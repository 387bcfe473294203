import type { Extension } from '@codemirror/state';
import { ViewPlugin } from '@codemirror/view';

const NEAR_END_PX = 4;

/** Keeps the end in view until the reader scrolls up. Unlike `scrollIntoView`, it leaves the page where it is. */
export const followEnd: Extension = ViewPlugin.define((view) => {
  const box = view.scrollDOM;
  let following = true;
  // CodeMirror scrolls too, as it corrects its estimates, and that is not the reader leaving.
  let touched = false;
  let lastTop = 0;
  const look = (): void => {
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
    following = isAtEnd || (following && !(touched && box.scrollTop < lastTop));
    lastTop = box.scrollTop;
  };
  const follow = (): void => {
    look();
    if (following) box.scrollTop = box.scrollHeight;
    // A view that has only just appeared ignores scroll events, and would go on drawing its first lines.
    if (box.scrollTop !== lastTop) view.requestMeasure();
    lastTop = box.scrollTop;
  };
  box.addEventListener('scroll', look);
  for (const input of ['wheel', 'pointerdown', 'keydown'])
    view.dom.addEventListener(input, () => (touched = true), { passive: true });
  // Lines are measured as they are drawn, so the end moves a few times before it settles.
  return { update: () => void requestAnimationFrame(follow) };
});
