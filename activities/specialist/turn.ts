import type { ModelActivities, RunActivities } from '../../contracts/activities.js';
import { fileKey } from '../../contracts/site.js';
import { finalFault, findReasonToStartOver } from '../model/faults.js';
import { chooseModel } from '../model/settings.js';
import { append, type Message, readTranscript } from '../model/transcript.js';
import { fetchRunCommits, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { readWork, type Work } from '../state/work.js';
import { hash } from '../store/hash.js';
import { listed } from '../text/listing.js';
import { maskSecrets } from '../text/secrets.js';
import { callTool, defineTools, runsCommands } from '../tools/index.js';
import type { FlowQuestions, Turn } from '../tools/tool.js';
import { startOver } from './brief.js';

/** After this many turns in a row that go nowhere, the specialist is stopped. */
const IDLE_TURNS = 3;

export async function callModel(run: Run, id: string, told: string[]): ReturnType<ModelActivities['callModel']> {
  const work = await readWork(run.store, id);
  const before = await readTranscript(run.store, work.transcript);
  try {
    return await nextReply(run, work, before, told);
  } catch (error) {
    const reason = findReasonToStartOver(error);
    // A first brief that does not fit cannot be made shorter.
    if (!reason || !before.some(({ role }) => role === 'assistant')) throw error;
    const fresh = await startOver(run, work, reason);
    return nextReply(run, fresh, await readTranscript(run.store, fresh.transcript), [...work.told, ...told]);
  }
}

async function nextReply(run: PinnedRun, work: Work, before: Message[], told: string[]) {
  const { store, signal } = run;
  const { model } = run.settings;
  if (!model) throw finalFault('This run began with a model, and this worker has none. Set FIELDWORK_MODEL.');
  const news = [...new Set(told.map((text) => maskSecrets(text)))].filter((text) => !work.told.includes(text));
  const notes = news.map(
    (text): Message => ({ role: 'user', text: `From the person who asked for this change:\n${text}` }),
  );
  const messages = [...before, ...notes];
  // What a call needs takes a while to import, and a run with no model makes none.
  const { complete } = await import('../model/call/complete.js');
  const tools = defineTools(run, work.owner);
  const { reply, usage } = await complete({
    model: chooseModel(model, work.owner),
    messages,
    tools,
    cacheKey: hash(messages[0]).slice(0, 32),
    signal,
  });
  const transcript = await append(store, work.transcript, [...notes, reply]);
  const next: Work = { ...work, transcript, told: [...work.told, ...news], calls: reply.calls, finish: undefined };
  const names = [...new Set(reply.calls.map(({ name }) => name))];
  return { work: await store.put(next), usage, tools: names.slice(0, 6), runsCommands: reply.calls.some(runsCommands) };
}

/** What is wrong in another's file may be work that is still to come. */
async function writeComplaints({ run, work, flow }: Turn): Promise<string> {
  const own = (await flow.findComplaints(work.commits)).filter(
    (finding) => (run.sites.owners[fileKey(finding)] ?? work.owner) === work.owner,
  );
  const lines = own.map((finding) => `${fileKey(finding)}:${finding.line}: ${finding.message}`);
  return lines.length ? `\nAfter this turn's edits, code still finds:\n${listed(lines, 12)}` : '';
}

/** Runs the calls of the last reply, in order, and answers every one. */
export async function useTools(run: Run, id: string, flow: FlowQuestions): ReturnType<RunActivities['useTools']> {
  const work = await readWork(run.store, id);
  await fetchRunCommits(run, work.commits);
  const turn: Turn = { run, work, flow, hasFailedEdit: false };
  const messages: Message[] = [];
  let lastEdit: Message | undefined;
  for (const call of work.calls) {
    const before = hash(work.commits);
    messages.push({ role: 'tool', callId: call.id, text: maskSecrets(await callTool(turn, call)) });
    if (hash(work.commits) !== before) lastEdit = messages.at(-1);
  }
  // The verdict is on the whole turn, since one edit of several often leaves a query out of step until the next.
  if (lastEdit && !work.finish) lastEdit.text += maskSecrets(await writeComplaints(turn));

  // A log that differs only in its times is the same result.
  const digest = hash([
    work.calls.map((call) => [call.name, call.arguments]),
    messages.map(({ text }) => text.replace(/\d+/g, '')),
  ]);
  work.idleTurns = !work.calls.length || work.turns.includes(digest) ? work.idleTurns + 1 : 0;
  work.turns.push(digest);
  if (work.idleTurns && !work.finish) {
    const remark = work.calls.length
      ? 'You have had this result before. Try something else'
      : 'Plain text does nothing here. Call a tool';
    messages.push({ role: 'user', text: `${remark}, or call finish and say what is left open.` });
  }
  work.transcript = await append(run.store, work.transcript, messages);
  const finished = work.finish !== undefined;
  const stopped =
    !finished && work.idleTurns >= IDLE_TURNS ? 'It kept repeating itself, or called no tool.' : undefined;
  const question = turn.question && !finished && !stopped ? { id: work.owner, text: turn.question } : undefined;
  return { work: await run.store.put(work), finished, question, stopped };
}
