import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { countMarks, findRefusal, signThinking } from './provider-rules.js';

export const call = (name, input = {}) => ({ name, arguments: input });

const joinParts = (content) => (Array.isArray(content) ? content.map(({ text }) => text ?? '').join('') : content);

/** Anthropic's turns as the messages of `chat`. */
function splitTurns({ system = [], messages }) {
  const splitTurn = ({ role, content }) => {
    const calls = content.filter(({ type }) => type === 'tool_use');
    if (role === 'assistant') return { role, content: joinParts(content), tool_calls: calls };
    return content.map(({ type, text, content: result, tool_use_id: id }) =>
      type === 'text' ? { role, content: text } : { role: 'tool', tool_call_id: id, content: result },
    );
  };
  return [...system.map(({ text }) => ({ role: 'system', content: text })), ...messages.flatMap(splitTurn)];
}

/** A request in the same terms whichever API it came by. */
function read(body, url) {
  const api = url.pathname.endsWith('/messages') ? 'anthropic' : body.messages ? 'chat' : 'responses';
  const messages = api === 'anthropic' ? splitTurns(body) : (body.messages ?? body.input);
  const textOf = (message) =>
    String((api === 'chat' ? joinParts(message?.content) : message?.content) ?? message?.output ?? '');
  const isReply = (message) => message.role === 'assistant' || ['function_call', 'reasoning'].includes(message.type);
  const briefAt = messages.findLastIndex(
    (message) => message.role === 'user' && /^# (Your sites|Your task)$/m.test(textOf(message)),
  );
  const brief = textOf(messages[briefAt]);
  const since = messages.slice(briefAt + 1);
  const latest = since.slice(since.findLastIndex(isReply) + 1);
  let file;
  const sites = brief.split('\n').flatMap((line) => {
    file = /^## (\S+) \(\d+ lines\)$/.exec(line)?.[1] ?? (/^# Your (task|candidates)/.test(line) ? undefined : file);
    const id = /^- Site (\d+)/.exec(line)?.[1];
    return id ? { id: Number(id), file: file ?? /^- Site \d+, (\S+):\d+: /.exec(line)?.[1], line } : [];
  });
  return {
    body,
    url,
    api,
    messages,
    text: messages.map(textOf).join('\n'),
    system: textOf(messages[0]),
    specialist: /^# (\S+) specialist/m.exec(textOf(messages[0]))?.[1].toLowerCase(),
    brief,
    sites,
    /** How many replies it has made since it was last briefed. */
    turn: since.filter((message, index) => isReply(message) && !isReply(since[index - 1] ?? {})).length,
    results: latest.filter((message) => message.role !== 'user').map(textOf),
    told: latest.filter((message) => message.role === 'user').map(textOf),
  };
}

const parseOr = (json) => {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
};

function write({ api, body }, { calls = [], text, usage = [100, 10], cutOff, refusal }, number) {
  const wire = calls.map((each, index) => ({
    id: each.id ?? `call-${number}-${index}`,
    name: each.name,
    arguments: typeof each.arguments === 'string' ? each.arguments : JSON.stringify(each.arguments),
  }));
  // Claude caches only what is marked.
  const isClaude = api === 'anthropic' || body.model.startsWith('anthropic/');
  const [cached, written] = isClaude && !countMarks(body) ? [0, 0] : [40, usage?.[2] ?? 0];
  if (api === 'anthropic') {
    const thinking = `thought-${number}`;
    return {
      type: 'message',
      role: 'assistant',
      content: [
        { type: 'thinking', thinking, signature: signThinking(body, body.messages, thinking) },
        ...(text === undefined ? [] : [{ type: 'text', text }]),
        ...wire.map(({ id, name, arguments: json }) => ({ type: 'tool_use', id, name, input: parseOr(json) })),
      ],
      stop_reason: refusal ? 'refusal' : cutOff ? 'max_tokens' : wire.length ? 'tool_use' : 'end_turn',
      stop_details: refusal ? { type: 'refusal', category: null, explanation: refusal } : null,
      usage: usage && {
        input_tokens: usage[0] - cached - written,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: written,
        output_tokens: usage[1],
      },
    };
  }
  if (api === 'chat') {
    const toolCalls = wire.map(({ id, ...rest }) => ({
      id,
      type: 'function',
      function: rest,
      extra_content: { google: { thought_signature: `${number}` } },
    }));
    const message = {
      role: 'assistant',
      content: text ?? null,
      refusal,
      reasoning_content: `thought-${number}`,
      tool_calls: toolCalls,
    };
    return {
      choices: [{ message, finish_reason: cutOff ? 'length' : 'stop' }],
      usage: usage && {
        prompt_tokens: usage[0],
        completion_tokens: usage[1],
        prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
      },
    };
  }
  const content = [
    ...(text ? [{ type: 'output_text', text }] : []),
    ...(refusal ? [{ type: 'refusal', refusal }] : []),
  ];
  return {
    object: 'response',
    incomplete_details: cutOff ? { reason: 'max_output_tokens' } : null,
    output: [
      { type: 'reasoning', id: `rs-${number}`, summary: [], encrypted_content: `thought-${number}` },
      ...(content.length ? [{ type: 'message', role: 'assistant', content }] : []),
      ...wire.map(({ id, ...rest }) => ({ type: 'function_call', call_id: id, ...rest })),
    ],
    usage: usage && {
      input_tokens: usage[0],
      output_tokens: usage[1],
      input_tokens_details: { cached_tokens: cached },
    },
  };
}

/**
 * A model endpoint on loopback that speaks each API, and refuses what the providers do. `script` is given each other
 * request, and returns a list of calls, a reply (`{ calls, text, usage, cutOff, refusal }`), a fault
 * (`{ status, error, headers }`), or `{ raw(response) }`. `usage` is input, output, and what was written to the cache.
 */
export async function startEndpoint(script) {
  const requests = [];
  const mistakes = [];
  const server = createServer(async (incoming, response) => {
    try {
      const url = new URL(incoming.url, 'http://127.0.0.1');
      const request = { ...read(await json(incoming), url), headers: incoming.headers, at: Date.now() };
      const number = requests.push(request);
      const scripted = findRefusal(request) ?? (await script(request));
      const reply = Array.isArray(scripted) ? { calls: scripted } : scripted;
      if (reply.raw) return reply.raw(response);
      response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
      response.end(
        JSON.stringify(
          reply.status ? { error: reply.error ?? { message: 'A fault.' } } : write(request, reply, number),
        ),
      );
    } catch (error) {
      mistakes.push(error);
      response.writeHead(400).end(JSON.stringify({ error: { message: `The script failed: ${error.stack}` } }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    requests,
    mistakes,
    origin,
    env: {
      FIELDWORK_MODEL: 'scripted',
      OPENAI_API_KEY: 'test-key',
      OPENAI_BASE_URL: `${origin}/v1`,
      ANTHROPIC_API_KEY: 'test-key',
      ANTHROPIC_BASE_URL: origin,
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
