import { onTestFinished } from 'vitest';
import { complete } from '../../../activities/model/call/complete.js';
import { chooseModel } from '../../../activities/model/settings.js';
import { readSettings } from '../../../contracts/settings.js';
import { startEndpoint } from '../../support/endpoint.js';

export const OPENING = [
  { role: 'system', text: 'Be brief.' },
  { role: 'user', text: 'Go.' },
];

export const answer = (status, body) => ({
  raw: (response) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
});

export const answerCalls = ({ calls }) => calls.map(({ id }) => ({ role: 'tool', callId: id, text: 'Done.' }));

/** `more` is further variables, or a function of the endpoint's origin that gives them. */
export async function endpointOver(api, script, more) {
  const endpoint = await startEndpoint(script);
  onTestFinished(endpoint.stop);
  const variables = typeof more === 'function' ? more(endpoint.origin) : more;
  const { model } = readSettings({ ...endpoint.env, FIELDWORK_MODEL_API: api, ...variables });
  const send = (messages = OPENING, tools = [], owner = 'schema') =>
    complete({
      model: chooseModel(model, owner),
      messages,
      tools,
      cacheKey: 'key',
      signal: new AbortController().signal,
    });
  return { ...endpoint, model, send };
}
