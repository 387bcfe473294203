import type { ReactElement, ReactNode } from 'react';
import './timeline-stop.css';

export type Tone = 'good' | 'bad' | 'busy';

/** In the first column of `Rows`, it turns the table into a timeline. */
export function TimelineStop({ tone, children }: { tone?: Tone; children: ReactNode }): ReactElement {
  return (
    <div className="timeline-stop" data-tone={tone}>
      {children}
    </div>
  );
}
