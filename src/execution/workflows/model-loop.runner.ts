import { Injectable } from '@nestjs/common';
import type { Attempt } from '../../gateway/index.js';
import { IntegerSetting, throwFaults, type Json, type JsonObject } from '../../platform/index.js';
import { modelOf, type AgentSpec, type Hydrated } from '../../projects/index.js';
import { describeAnswer } from './answer.js';
import { AnthropicConversation } from './anthropic-conversation.js';
import type { Conversation } from './conversation.js';
import { converse } from './model-loop.js';
import { OpenAiConversation } from './openai-conversation.js';
import { ResponsesConversation } from './responses-conversation.js';
import { offersOf } from './tool-offers.js';

export class ModelLoopSettings {
  /** The output tokens of a model loop's turn with Anthropic, whose API needs a bound. */
  @IntegerSetting('PAWL_ANTHROPIC_MAX_TOKENS') anthropicMaxTokens = 8192;
}

export interface LoopStep {
  id: string;
  name: string;
  agent: AgentSpec & { instructions: string; model: string };
  input: JsonObject;
  structured: boolean;
}

/** Runs an agent that has instructions in place of code. */
@Injectable()
export class ModelLoopRunner {
  constructor(private readonly settings: ModelLoopSettings) {}

  async run(
    attempt: Attempt,
    pinned: Hydrated,
    { id, name, agent, input, structured }: LoopStep,
  ): Promise<Json> {
    const { graph, validator } = pinned;
    throwFaults(await validator.check(agent.input?.schema, input, { code: 'INPUT_INVALID', name: 'with' }));
    const model = modelOf(graph, agent.model);
    const expected = { validator, schema: agent.output?.schema, structured };
    const { offers, calls } = offersOf(pinned, agent.tools);
    const opening = {
      model: model?.id ?? agent.model,
      system: agent.instructions + describeAnswer(expected),
      tools: offers,
      effort: agent.reasoningEffort,
    };
    const { maxIterations = 0 } = agent.constraints;
    const log = (line: string): void => attempt.log(`${id}: ${line}\n`);
    const open = (conversation: Conversation): Conversation => {
      conversation.say(JSON.stringify(input));
      return conversation;
    };
    const isAnthropic = model?.provider.type === 'anthropic';
    const conversation = open(
      isAnthropic
        ? new AnthropicConversation(opening, this.settings.anthropicMaxTokens)
        : new (agent.api === 'responses' ? ResponsesConversation : OpenAiConversation)(opening),
    );
    const alternative = isAnthropic || agent.api ? undefined : open(new ResponsesConversation(opening));
    return attempt.act({ step: id, agent: name }, (actor) =>
      converse({ actor, conversation, alternative, calls, expected, maxIterations, log }),
    );
  }
}
