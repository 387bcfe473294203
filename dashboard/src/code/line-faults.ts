import { StateEffect, StateField, type EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView, WidgetType, type DecorationSet } from '@codemirror/view';
import { withoutPlace, type Fault } from '../api/http';

class Message extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement('div'), { className: 'line-fault', textContent: this.text });
  }
}

export const showFaults = StateEffect.define<readonly Fault[]>();

function decorate({ doc }: EditorState, faults: readonly Fault[]): DecorationSet {
  const ranges = faults.flatMap((fault) => {
    const { from, to } = doc.line(Math.min(fault.line || 1, doc.lines));
    return [
      Decoration.line({ class: 'faulty-line' }).range(from),
      Decoration.widget({ widget: new Message(withoutPlace(fault)), block: true, side: 1 }).range(to),
    ];
  });
  return Decoration.set(ranges, true);
}

/** Writes each fault under its line, and keeps it there while the text around it is edited. */
export const lineFaults: Extension = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(before, { effects, changes, state }) {
    const shown = effects.find((effect) => effect.is(showFaults));
    return shown ? decorate(state, shown.value) : before.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
