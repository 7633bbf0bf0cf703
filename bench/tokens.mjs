import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { sum } from './measure.mjs';

/** A request as a provider's cache sees it: the tools, then each message. */
const listOwnParts = ({ body }) => [
  JSON.stringify(body.tools),
  ...body.messages.map(({ content, tool_calls: calls = [] }) =>
    [content ?? '', ...calls.map((call) => call.function.name + call.function.arguments)].join('\n'),
  ),
];

const tokensIn = (parts) => sum(parts.map((part) => countTokens(part)));

export const inputTokens = (requests) => tokensIn(requests.flatMap(listOwnParts));

/** The tokens of the whole messages at the start of each request that the same specialist's last one began with too. */
export function repeatedTokens(requests) {
  const last = new Map();
  const repeated = requests.flatMap((request) => {
    const [parts, before = []] = [listOwnParts(request), last.get(request.system)];
    last.set(request.system, parts);
    const differs = parts.findIndex((part, index) => part !== before[index]);
    return differs < 0 ? parts : parts.slice(0, differs);
  });
  return tokensIn(repeated);
}
