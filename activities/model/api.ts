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
  /** A mended call in the terms of the tool's own schema, where the model was shown another. */
  restoreCall?(call: Call): Call;
  isCutOff: boolean;
  refusal?: string;
  usage?: Omit<Usage, 'modelCalls'>;
}

/** Some servers give their counts as strings, and some leave one out. */
export function readCount(value: unknown): number {
  const count = Number(value);
  return Number.isFinite(count) && count > 0 ? Math.round(count) : 0;
}

/** One wire format. It sends one request, and throws what its client does or a `faultInReply`. */
export type Api = (prompt: Prompt & { effort?: Exclude<Effort, 'default'> }) => Promise<Completion>;
