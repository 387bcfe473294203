import type { ReactElement, ReactNode } from 'react';
import { Link } from 'react-router';

// These are plain elements, because a scrolling table makes dozens of them in a frame.

interface Children {
  children: ReactNode;
}

export const Dim = ({ children }: Children): ReactElement => <span className="dim">{children}</span>;

export const Mono = ({ children }: Children): ReactElement => <span className="mono">{children}</span>;

/** Badges or buttons, side by side while they fit. */
export const Cluster = ({ children }: Children): ReactElement => <span className="cluster">{children}</span>;

export const TextLink = ({ to, children }: Children & { to: string }): ReactElement => (
  <Link to={to} className="text-link">
    {children}
  </Link>
);

/** Makes its whole row a link. */
export const RowLink = ({ to, children }: Children & { to: string }): ReactElement => (
  <Link to={to} className="row-link">
    {children}
  </Link>
);

/** Makes its whole row a button. */
export const RowButton = ({ onClick, children }: Children & { onClick: () => void }): ReactElement => (
  <button type="button" onClick={onClick} className="row-link">
    {children}
  </button>
);
