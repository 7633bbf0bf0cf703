import type OpenAI from 'openai';
import type { ToolDefinition } from '../api.js';
import type { Call } from '../transcript.js';

export type ChatMessage = OpenAI.ChatCompletionMessageParam;

/** What a maker's models ask of `chat` beyond OpenAI's rules, wherever they are served. */
export interface Family {
  fitMessages?(messages: ChatMessage[]): ChatMessage[];
  fitTool?(tool: ToolDefinition): OpenAI.FunctionDefinition;
  /** Undoes `fitTool` in a call's arguments. */
  restoreCall?(call: Call, tools: ToolDefinition[]): Call;
  /** Added to each call that another model made. */
  foreignCallKeys?: object;
}
