import type OpenAI from 'openai';
import type { Usage } from '../../contracts/result.js';
import type { Effort, ModelSettings } from '../../contracts/settings.js';
import type { Call, Message } from './transcript.js';

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface Prompt {
  model: ModelSettings;
  messages: Message[];
  tools: ToolDefinition[];
  /** The same for all of one specialist's requests. */
  cacheKey: string;
  signal: AbortSignal;
}

/** A reply in the terms that all APIs share. */
export interface Completion {
  text: string;
  /** As they came: ids and arguments may be broken. */
  calls: Partial<Call>[];
  /** The raw reply, with the calls as they were mended. */
  rebuildItems(calls: Call[]): unknown[];
  isCutOff: boolean;
  refusal?: string;
  usage?: Omit<Usage, 'modelCalls'>;
}

/** One wire format. It sends one request, and throws what the client does or a `faultInReply`. */
export type Api = (client: OpenAI, prompt: Prompt & { effort?: Exclude<Effort, 'default'> }) => Promise<Completion>;
