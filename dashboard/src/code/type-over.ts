import type { Extension, Transaction } from '@codemirror/state';
import { EditorView } from '@codemirror/view';

/**
 * Types over a selection of several lines. Left to itself, Chromium joins those lines with inline styles, which the
 * content security policy forbids.
 */
export const typeOverLines: Extension = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (state.readOnly) return true;
    const { from, to } = state.selection.main;
    if (inputType !== 'insertText' || data === null || to <= state.doc.lineAt(from).to) return false;
    const insert = (): Transaction =>
      state.update(state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    // A bracket, for one, wraps the selection instead.
    if (!state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, insert)))
      view.dispatch(insert());
    return true;
  },
});
