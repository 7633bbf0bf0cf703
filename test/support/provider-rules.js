/** What the providers refuse, as their docs and source have it. Each rule gives `[status, message]`, or nothing. */
import { createHash } from 'node:crypto';

const unmarked = (value) => JSON.stringify(value, (key, each) => (key === 'cache_control' ? undefined : each));

export const countMarks = (body) => JSON.stringify(body).split('"cache_control":{').length - 1;

/** Claude's thinking is signed together with the system prompt, the tools and every earlier message. */
export const signThinking = ({ system, tools }, before, thinking) =>
  createHash('sha256')
    .update(unmarked([system, tools, before, thinking]))
    .digest('base64');

const refuse = (isWrong, message, status = 400) => (isWrong ? [status, message] : undefined);

function checkAnswers({ messages }) {
  let open = [];
  for (const message of [...messages, { role: 'user' }]) {
    const answered = message.tool_call_id ?? (message.type === 'function_call_output' ? message.call_id : undefined);
    if (answered !== undefined && !open.includes(answered)) return [400, `No tool call has the id ${answered}.`];
    if (message.role === 'user' && open.length) return [400, `The tool call ${open[0]} has no result.`];
    const made = message.type === 'function_call' ? [message.call_id] : (message.tool_calls ?? []).map(({ id }) => id);
    open = [...open.filter((id) => id !== answered), ...made];
  }
}

function checkAnthropic({ api, body, headers, url }) {
  if (api !== 'anthropic') return;
  const blocks = body.messages.flatMap(({ content }) => content);
  const isUnsigned = (block, at) =>
    block.type === 'thinking' && block.signature !== signThinking(body, body.messages.slice(0, at), block.thinking);
  const isResultLate = ({ content }) =>
    content.some((block, at) => block.type === 'tool_result' && at && content[at - 1].type !== 'tool_result');
  return (
    refuse(/\/v1\/v1\//.test(url.pathname), 'Not found', 404) ??
    refuse(!headers['x-api-key'] && !headers.authorization, 'A key is required.', 401) ??
    refuse(!headers['anthropic-version'], 'anthropic-version: header is required') ??
    refuse(!body.max_tokens, 'max_tokens: Field required') ??
    refuse(
      body.tools?.some((tool) => tool.input_schema?.type !== 'object'),
      'tools: input_schema must be an object',
    ) ??
    refuse(body.messages.at(-1).role !== 'user', 'The conversation must end with a user message.') ??
    refuse(
      body.messages.some(({ content }) => !content.length || content.at(-1).type === 'thinking'),
      'A message must have content, and its final block cannot be `thinking`.',
    ) ??
    refuse(
      blocks.some((block) => block.type === 'text' && !block.text.trim()),
      'text content blocks must contain non-whitespace text',
    ) ??
    refuse(
      blocks.some((block) => block.type === 'tool_use' && !/^[\w-]+$/.test(block.id)),
      "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
    ) ??
    refuse(body.messages.some(isResultLate), '`tool_result` blocks must come first in their message.') ??
    refuse(
      body.messages.some(({ content }, at) => content.some((block) => isUnsigned(block, at))),
      'Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
    ) ??
    refuse(
      body.output_config && !['low', 'medium', 'high', 'xhigh', 'max'].includes(body.output_config.effort),
      'output_config.effort: Input should be low, medium, high, xhigh or max',
    )
  );
}

const checkMarks = ({ body }) =>
  refuse(countMarks(body) > 4, 'A maximum of 4 blocks with cache_control may be provided.');

function checkAzure({ api, url, headers }) {
  const version = url.searchParams.get('api-version');
  const isDated = /\/openai\/(?!v1\/)/.test(url.pathname);
  if (!isDated) return;
  const path = api === 'chat' ? /\/openai\/deployments\/[^/]+\/chat\/completions$/ : /\/openai\/responses$/;
  return (
    refuse(!version || !path.test(url.pathname), 'Resource not found', 404) ??
    refuse(api === 'responses' && version < '2025-03', 'Responses needs api-version 2025-03-01-preview or later') ??
    refuse(headers.authorization ? !/^Bearer eyJ/.test(headers.authorization) : !headers['api-key'], 'Denied.', 401)
  );
}

const GEMINI_KEYS = [
  ...['type', 'format', 'title', 'description', 'nullable', 'enum', 'items', 'properties', 'required', 'default'],
  ...['minItems', 'maxItems', 'minLength', 'maxLength', 'minimum', 'maximum', 'pattern'],
];

function checkGeminiSchema(schema) {
  const unknown = Object.keys(schema).find((key) => !GEMINI_KEYS.includes(key));
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])];
  return (
    refuse(unknown, `Invalid JSON payload received. Unknown name "${unknown}": Cannot find field.`) ??
    refuse(typeof schema.type !== 'string', "The schema didn't specify the schema type field.") ??
    refuse(schema.type === 'object' && !inner.length, 'properties: should be non-empty for OBJECT type') ??
    refuse(schema.type === 'array' && !schema.items, 'items: missing field.') ??
    inner.map(checkGeminiSchema).find(Boolean)
  );
}

function checkGemini({ body, messages }) {
  if (!/gemini/.test(body.model)) return;
  const schemas = body.tools.flatMap((tool) => tool.function.parameters ?? []);
  const isUnsigned = ({ tool_calls: calls }) => calls && !calls[0].extra_content?.google?.thought_signature;
  return (
    schemas.map(checkGeminiSchema).find(Boolean) ??
    refuse(messages.some(isUnsigned), 'Function call is missing a thought_signature in functionCall parts.')
  );
}

function checkMistral({ body, messages }) {
  if (!/stral/.test(body.model)) return;
  const ids = messages.flatMap(({ tool_calls: calls = [] }) => calls.map(({ id }) => id));
  const odd = ids.find((id) => !/^[a-zA-Z0-9]{9}$/.test(id));
  const follows = (before) => messages.some(({ role }, at) => role === 'user' && messages[at - 1]?.role === before);
  return (
    refuse(follows('tool'), "Unexpected role 'user' after role 'tool'") ??
    refuse(follows('user'), 'Conversation roles must alternate user and assistant roles.') ??
    refuse(odd, `Tool call id was ${odd} but must be a-z, A-Z, 0-9, with a length of 9.`)
  );
}

const checkPath = ({ url }) =>
  refuse(
    !/\/(chat\/completions|responses|v1\/messages)$/.test(url.pathname) ||
      /(completions|responses)\/./.test(url.pathname),
    'Not found',
    404,
  );

const RULES = [checkPath, checkAzure, checkAnthropic, checkGemini, checkMistral, checkMarks, checkAnswers];

/** The refusal that the provider would answer a request with, as a scripted fault. */
export function findRefusal(request) {
  for (const rule of RULES) {
    const [status, message] = rule(request) ?? [];
    if (status) return { status, error: { type: 'invalid_request_error', message } };
  }
}
