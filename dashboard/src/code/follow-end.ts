import type { Extension } from '@codemirror/state';
import { ViewPlugin } from '@codemirror/view';

const NEAR_END_PX = 4;

/** Keeps the end in view until the reader scrolls up. Unlike `scrollIntoView`, it leaves the page where it is. */
export const followEnd: Extension = ViewPlugin.define((view) => {
  const box = view.scrollDOM;
  let following = true;
  let lastTop = 0;
  const look = (): void => {
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
    following = isAtEnd || (following && box.scrollTop >= lastTop);
    lastTop = box.scrollTop;
  };
  const follow = (): void => {
    look();
    if (following) box.scrollTop = box.scrollHeight;
    lastTop = box.scrollTop;
  };
  box.addEventListener('scroll', look);
  // Lines are measured as they are drawn, so the end moves a few times before it settles.
  return { update: ({ geometryChanged }) => void (geometryChanged && requestAnimationFrame(follow)) };
});
