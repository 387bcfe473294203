import { Modal } from '@mantine/core';
import {
  createContext,
  use,
  useEffect,
  useState,
  useSyncExternalStore,
  type ReactElement,
  type ReactNode,
} from 'react';
import { useBeforeUnload, useLocation } from 'react-router';
import { useViewer, ViewerContext } from '../shell/viewer';

interface Content {
  title: ReactNode;
  size?: 'lg' | 'xl';
  children: ReactNode;
}

interface State {
  /** Something was typed into it, so only its own buttons close it. */
  typed?: boolean;
  /** Its change is on the way, and cannot be called back. Dismissing it then only hides it. */
  busy?: boolean;
  /** It shows what cannot be shown again, so nothing dismisses it. */
  sealed?: boolean;
  hidden?: boolean;
}

let dialogs: readonly Dialog[] = [];
let opened = 0;
const listeners = new Set<() => void>();

function publish(next: readonly Dialog[]): void {
  dialogs = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

class Dialog {
  readonly id = opened++;
  state: State = {};
  private readonly opener = document.activeElement as HTMLElement | null;

  constructor(readonly content: Content) {}

  get isIdle(): boolean {
    return !this.state.typed && !this.state.busy && !this.state.sealed;
  }

  get isOnTop(): boolean {
    return dialogs.findLast(({ state }) => !state.hidden) === this;
  }

  set(changes: State): void {
    this.state = { ...this.state, ...changes };
    publish([...dialogs]);
  }

  readonly close = (): void => this.leave(() => publish(dialogs.filter((other) => other !== this)));

  readonly dismiss = (): void =>
    this.state.busy ? this.leave(() => this.set({ hidden: true })) : this.close();

  private leave(go: () => void): void {
    if (this.isOnTop) setTimeout(() => document.activeElement === document.body && this.opener?.focus());
    go();
  }
}

/** It opens over any other, which keeps what it holds. Returns the function that closes it. */
export function openDialog(content: Content): () => void {
  // A double click asks for it twice.
  const same = dialogs.find((other) => other.isOnTop && other.content.title === content.title);
  if (same) return same.close;
  const dialog = new Dialog(content);
  publish([...dialogs, dialog]);
  return dialog.close;
}

const DialogContext = createContext<Dialog | null>(null);

/** The dialog that the component is in, or null on a page. */
export const useDialogIfAny = (): Dialog | null => use(DialogContext);

export const useDialog = (): Dialog => use(DialogContext) as Dialog;

/** `covered` keeps them all out of sight. */
export function Dialogs({ covered }: { covered: boolean }): ReactNode {
  const all = useSyncExternalStore(subscribe, () => dialogs);
  const { pathname } = useLocation();
  useEffect(() => () => publish(dialogs.filter(({ isIdle }) => !isIdle)), [pathname]);
  useEffect(() => () => publish([]), []);
  useBeforeUnload((event) => dialogs.some(({ isIdle }) => !isIdle) && event.preventDefault());
  return all.map((dialog) => <Frame key={dialog.id} dialog={dialog} shown={dialog.isOnTop && !covered} />);
}

function Frame({ dialog, shown }: { dialog: Dialog; shown: boolean }): ReactElement {
  // It acts in the environment that it was opened in, wherever the page behind it has gone.
  const [viewer] = useState(useViewer());
  const { title, size, children } = dialog.content;
  const { typed, sealed } = dialog.state;
  const yields = shown && !typed && !sealed;
  return (
    <Modal
      opened
      title={title}
      size={size}
      display={shown ? undefined : 'none'}
      trapFocus={shown}
      lockScroll={shown}
      returnFocus={false}
      withCloseButton={!sealed}
      closeOnEscape={yields}
      closeOnClickOutside={false}
      // The second half of a double click on the button that opened it lands here.
      overlayProps={{
        backgroundOpacity: 0.45,
        onClick: ({ detail }) => yields && detail < 2 && dialog.dismiss(),
      }}
      onClose={dialog.dismiss}
    >
      <ViewerContext value={viewer}>
        <DialogContext value={dialog}>{children}</DialogContext>
      </ViewerContext>
    </Modal>
  );
}
