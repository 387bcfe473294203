import { CornerDownRight, Wrench } from 'lucide-react';
import { useState, type ReactElement, type ReactNode } from 'react';
import { count, plural, sentence } from '../../ui/format';
import { Dim } from '../../ui/text';
import { indented } from '../parts/indented';
import './conversation.css';
import type { Answer, Message, Part, ToolCall, ToolResult } from './message';
import { resultsIn, type Prompt } from './read';

const SHOWN_CHARACTERS = 1200;
/** Short arguments read better on one line. */
const LINE_CHARACTERS = 60;
const USUAL_STOPS = /^(|stop|end_turn|tool_calls|tool_use|function_call|completed)$/i;

interface ConversationProps {
  prompt: Prompt;
  answer: Answer | null;
  /** What the agent later told the model of the answer's calls. */
  results?: Map<ToolCall, ToolResult>;
}

/** One turn: what is new in its prompt, and what the model made of it. The rest of the prompt is folded away. */
export function Conversation({ prompt, answer, results }: ConversationProps): ReactElement {
  const { system, earlier, fresh, tools, continues } = prompt;
  const asked = new Map([...resultsIn(prompt)].map(([call, result]) => [result, call]));
  const all = (messages: Message[]): ReactNode =>
    messages.map((message, index) => <Said key={index} message={message} asked={asked} />);
  return (
    <div className="conversation">
      <div>
        {system[0] && (
          <Fold title="System prompt" hint={system[0].parts[0]?.text}>
            {() => all(system)}
          </Fold>
        )}
        {tools.length > 0 && (
          <Fold title={`${plural(tools.length, 'tool')} offered`} hint={tools.join(', ')}>
            {() => <span className="mono prose">{tools.join('\n')}</span>}
          </Fold>
        )}
        {earlier.length > 0 && (
          <Fold title={plural(earlier.length, 'earlier message')} hint={earlier[0]?.parts[0]?.text}>
            {() => all(earlier)}
          </Fold>
        )}
        {continues && <Dim>It goes on from a conversation that the vendor keeps.</Dim>}
      </div>
      {all(fresh)}
      {answer?.messages.map((message, index) => (
        <Said key={index} message={message} results={results} />
      ))}
      {answer?.messages.length === 0 && <Dim>The model said nothing.</Dim>}
      {answer && !USUAL_STOPS.test(answer.stop) && <Dim>The answer ended with: {answer.stop}</Dim>}
    </div>
  );
}

interface Pairs {
  asked?: Map<ToolResult, ToolCall>;
  results?: Map<ToolCall, ToolResult>;
}

function Said({ message: { role, parts }, ...pairs }: Pairs & { message: Message }): ReactElement {
  const name = role === 'tool' ? 'Tool results' : sentence(role || 'unknown');
  return (
    <article className="said" data-role={role} aria-label={name}>
      <div className="said-by">{name}</div>
      {parts.map((part, index) => (
        <OnePart key={index} part={part} {...pairs} />
      ))}
    </article>
  );
}

function OnePart({ part, asked, results }: Pairs & { part: Part }): ReactElement {
  switch (part.kind) {
    case 'text':
      return <Passage text={part.text} />;
    case 'refusal':
      return <Passage text={`Refused: ${part.text}`} />;
    case 'thinking':
      return (
        <Fold title="Thinking" hint={part.text}>
          {() => <Passage text={part.text} />}
        </Fold>
      );
    case 'other':
      return <Fold title={sentence(part.name)}>{() => <Passage text={part.text} isData />}</Fold>;
    case 'call':
      return <ToolUse call={part} result={results?.get(part)} />;
    case 'result':
      return <ToolUse call={asked?.get(part)} result={part} />;
  }
}

function ToolUse({ call, result }: { call?: ToolCall; result?: ToolResult }): ReactElement {
  return (
    <div className="tool-use">
      <div>
        <Wrench size={13} />
        <div>
          <span className="mono strong">{call?.name ?? (result?.name || result?.id)}</span>
          {call && <Passage text={call.text} isData />}
        </div>
      </div>
      {result && (
        <div data-failed={result.failed || undefined}>
          <CornerDownRight size={13} role="img" aria-label={result.failed ? 'Error' : 'Result'} />
          <Passage text={result.text} isData />
        </div>
      )}
    </div>
  );
}

function Passage({ text, isData }: { text: string; isData?: boolean }): ReactElement {
  const [isWhole, setWhole] = useState(false);
  const laidOut = isData && text.length > LINE_CHARACTERS ? indented(text) : text;
  const isCut = !isWhole && laidOut.length > SHOWN_CHARACTERS;
  return (
    <div className={isData ? 'prose mono' : 'prose'}>
      {isCut ? `${laidOut.slice(0, SHOWN_CHARACTERS)}… ` : laidOut}
      {isCut && (
        <button type="button" className="text-link" onClick={() => setWhole(true)}>
          Show all {count(text.length)} characters
        </button>
      )}
    </div>
  );
}

/** What it holds is drawn only while it is open. */
function Fold({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: () => ReactNode;
}): ReactElement {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {title} {!isOpen && <Dim>{hint?.slice(0, 120)}</Dim>}
      </summary>
      {isOpen && <div className="conversation">{children()}</div>}
    </details>
  );
}
