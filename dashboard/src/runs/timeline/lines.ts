import type { Span } from './span';

/** A span in its place in the list. */
export interface Line {
  span: Span;
  depth: number;
  /** Undefined if nothing can be inside it. */
  isOpen?: boolean;
}

interface View {
  /** What is in a step, or in a child whose outline has been read. */
  insideOf: (span: Span) => Span[];
  isOpen: (span: Span) => boolean;
  /** Then only these are listed, with what they are in, whether that is open or not. */
  only?: (span: Span) => boolean;
}

export function linesOf(story: Span[], { insideOf, isOpen, only }: View): Line[] {
  const lines: Line[] = [];
  const add = (span: Span, depth: number): void => {
    const canOpen = span.kind === 'run' || span.inside.length > 0;
    const line = { span, depth, isOpen: canOpen ? isOpen(span) : undefined };
    const length = lines.push(line);
    if (line.isOpen || (canOpen && only)) for (const each of insideOf(span)) add(each, depth + 1);
    if (lines.length > length) line.isOpen = true;
    else if (only && !only(span)) lines.pop();
  };
  for (const span of story) add(span, 0);
  return lines;
}
