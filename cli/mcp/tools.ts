/** Each tool is a call or two of the client's. None approves or rejects: a gate is for people. */

import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { diffOfRun } from '../../activities/result/diff.js';
import { clip } from '../../activities/text/clip.js';
import { maskSecrets } from '../../activities/text/secrets.js';
import { readTemplates } from '../../activities/workspace/index.js';
import type { Fieldwork, Result, WrittenRequest } from '../../client.js';
import { BadInput, didYouMean, keyed } from '../../contracts/bad-input.js';
import { missingInputs, requestSchema } from '../../contracts/request.js';
import { revision } from '../../contracts/revision.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { type Options, openNamedWorkspace } from '../invocation/options.js';
import { withRun, withSession } from '../session/open.js';
import type { Session } from '../session/session.js';
import { askForApproval, describeResult, MOST_CHARACTERS } from './results.js';

/** What every tool is given besides its input. `signal` is aborted when the agent gives the call up. */
interface Call {
  options: Options;
  signal: AbortSignal;
}

function tool<Shape extends z.ZodRawShape>(
  name: string,
  { description, isReadOnly = false }: { description: string; isReadOnly?: boolean },
  shape: Shape,
  use: (input: z.output<z.ZodObject<Shape>>, call: Call) => Promise<string>,
) {
  const inputSchema: z.ZodType = keyed(shape);
  const annotations = { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false };
  return (server: McpServer, options: Options) =>
    server.registerTool(name, { description, inputSchema, annotations }, (input, { signal }) =>
      use(input as z.output<z.ZodObject<Shape>>, { options, signal }).then(
        (text) => ({ content: [{ type: 'text' as const, text }] }),
        (error: Error) => ({
          content: [{ type: 'text' as const, text: clip(maskSecrets(error.message), 4000) }],
          isError: true,
        }),
      ),
    );
}

const runId = z.string().min(1).max(1000).describe("A run's id, or the start of one.");

/** Many clients give a call up after a minute, and the embedded host may have to start first. */
const waitSeconds = z
  .number()
  .min(0)
  .max(600)
  .default(30)
  .describe('How long to wait for the run to end or to need a reply. It goes on afterwards either way.');

/** The run as it stands once it has ended, waits for a reply, or has had its time. */
function waitAWhile(session: Session, id: string, seconds: number, cancelled: AbortSignal): Promise<Result> {
  const signal = AbortSignal.any([cancelled, AbortSignal.timeout(Math.ceil(seconds * 1000))]);
  const wait = (fieldwork: Fieldwork) => fieldwork.wait(id, { until: 'waiting', signal });
  return session.use(async (fieldwork) => {
    await wait(fieldwork).catch((error) => (error.name === 'AbortError' ? undefined : Promise.reject(error)));
    return fieldwork.status(id);
  });
}

async function startRun(request: WrittenRequest, seconds: number, { options, signal }: Call, dryRun?: boolean) {
  const { workspace, folder } = await openNamedWorkspace(options);
  await findTemplate(folder, request.template);
  return withSession(options, 'work', async (session) => {
    await session.needWorker({ ownSettings: true });
    const start = { workspace: workspace.name, request, dryRun };
    const { runId: id, joined } = await session.use((fieldwork) => fieldwork.start({ ...start, memo: session.memo }));
    if (joined) await session.needWorker({ run: id });
    return describeResult(await waitAWhile(session, id, seconds, signal), options);
  });
}

async function findTemplate(folder: string, name: string) {
  const all = await readTemplates(folder, TEMPLATES);
  const template = all.find((each) => each.name === name);
  if (template) return template;
  const names = all.map((each) => each.name);
  throw new BadInput(`There is no template "${name}".${didYouMean(name, names)} The tool "templates" lists them.`);
}

const templates = tool(
  'templates',
  {
    description:
      'Lists the kinds of request that Fieldwork can carry out, and the repositories of the workspace. Call it first, to choose the template for a ticket. With `name`, it gives the JSON Schema of that request, and an example.',
    isReadOnly: true,
  },
  { name: z.string().optional().describe('A template to describe in full.') },
  async ({ name }, { options }) => {
    const { workspace, folder } = await openNamedWorkspace(options);
    if (name === undefined) {
      const all = (await readTemplates(folder, TEMPLATES)).map(({ name, summary, inputs }) => ({
        name,
        summary,
        inputs: Object.keys(inputs),
      }));
      return JSON.stringify({
        workspace: workspace.name,
        repos: workspace.repos.map((repo) => repo.name),
        templates: all,
      });
    }
    const { summary, goal, inputs, example, report } = await findTemplate(folder, name);
    const required = missingInputs(inputs, { template: name }).filter(([, input]) => input.default === undefined);
    return JSON.stringify({
      name,
      summary,
      goal,
      changesCode: !report,
      required: required.map(([key]) => key),
      request: z.toJSONSchema(requestSchema(inputs), { io: 'input', unrepresentable: 'any' }),
      example: example && { template: name, ...example },
    });
  },
);

const impact = tool(
  'impact',
  {
    description:
      'Follows one existing field through every repository, and lists each copy, computation, filter, test and dashboard that uses it, with file and line. `breaks` marks those that fail without it. It changes nothing. Use it before a rename, a removal or a change of type.',
    isReadOnly: true,
  },
  {
    entity: z.string().describe('The table, model, message or event that has the field, such as "orders".'),
    field: z.string().describe('The field, as that entity names it.'),
    change: z.string().optional().describe('The change that is being considered, in a few words.'),
    waitSeconds,
  },
  ({ waitSeconds, ...inputs }, call) => startRun({ template: 'impact-report', ...inputs }, waitSeconds, call),
);

const start = tool(
  'start',
  {
    description:
      'Starts a run, which makes the requested change on a new branch of each repository that needs it, checks it, and opens pull requests where the workspace has a forge. The same request again joins its run. Take names from the ticket or the code, and invent none: leave out an input that you do not know, and the run asks for it.',
  },
  {
    request: z
      .looseObject({ template: z.string().describe('A name that "templates" lists.') })
      .describe(
        'The template and its inputs, as "templates" describes them. `entity` is the table, model, message or event. `like` is an existing field or event whose route the new one is to follow. `ticket` is the key of the ticket. For example: {"template": "field-onboarding", "entity": "orders", "like": "discount_code", "fields": [{"name": "coupon_code", "type": "string"}], "ticket": "DATA-12"}',
      ),
    dryRun: z
      .boolean()
      .optional()
      .describe('Only list the sites and the plan. It calls no model, and changes nothing.'),
    waitSeconds,
  },
  ({ request, dryRun, waitSeconds }, call) => startRun(request, waitSeconds, call, dryRun),
);

const status = tool(
  'status',
  {
    description:
      "Gives a run's result, or where it is: its status, branches, sites (open ones first), checks, rollout and the next step. `succeeded` means that no site is open and the change made no check fail; `verified` that each changed repository had checks, and all passed. `needs-attention` means that work is left.",
    isReadOnly: true,
  },
  { runId, waitSeconds, from: z.int().min(0).default(0).describe('How many sites and uses to pass over.') },
  ({ runId, waitSeconds, from }, { options, signal }) =>
    withRun(runId, options, async (session, id) => {
      const result = await session.use((fieldwork) => fieldwork.status(id));
      if (result.status !== 'running' || !waitSeconds) return describeResult(result, options, from);
      await session.needWorker({ run: id });
      return describeResult(await waitAWhile(session, id, waitSeconds, signal), options, from);
    }),
);

const diff = tool(
  'diff',
  {
    description: "Gives what a run has changed so far, as a unified diff whose paths start with the repository's name.",
    isReadOnly: true,
  },
  {
    runId,
    path: z.string().default('').describe('Only the files whose REPO/PATH starts with this.'),
    from: z.int().min(0).default(0).describe('How many characters to pass over. A diff that is cut names the number.'),
  },
  async ({ runId, path, from }, { options }) => {
    const { file } = await openNamedWorkspace(options);
    const { runId: id, checkpoint } = await withRun(runId, options, (session, id) =>
      session.use((fieldwork) => fieldwork.status(id)),
    );
    const whole = checkpoint ? await diffOfRun(file, id, checkpoint) : '';
    const files = whole
      .split(/^(?=diff --git )/m)
      .filter((each) => each.replace('"', '').startsWith(`diff --git a/${path}`));
    // Before it is cut into pages, which could part a secret.
    const text = files.map((each) => maskSecrets(each)).join('');
    if (!text) return `The run ${id} has changed nothing${path && ` under ${path}`}.`;
    if (from >= text.length) throw new BadInput(`from: the diff has only ${text.length} characters.`);
    return clip(text.slice(from), MOST_CHARACTERS, `Go on with from: ${from + MOST_CHARACTERS}.`);
  },
);

const answer = tool(
  'answer',
  {
    description:
      'Answers the questions that a run waits for, and lets it go on. It cannot approve anything: a run that waits for approval needs a person.',
  },
  {
    runId,
    answers: z.record(z.string(), z.unknown()).describe('A value for the `id` of each of `waitingFor.questions`.'),
    digest: z.string().optional().describe('`waitingFor.digest`, so that the answers fit no later questions.'),
    waitSeconds,
  },
  ({ runId, answers, digest, waitSeconds }, { options, signal }) =>
    withRun(runId, options, async (session, id) => {
      const { waitingFor } = await session.use((fieldwork) => fieldwork.status(id));
      if (waitingFor?.kind === 'approval')
        throw new BadInput(`The run ${id} waits for approval, not for answers. ${askForApproval(id, options)}`);
      if (waitingFor) await session.needWorker({ run: id });
      await session.use((fieldwork) => fieldwork.answer(id, { digest, answers: answers as Record<string, string> }));
      return describeResult(await waitAWhile(session, id, waitSeconds, signal), options);
    }),
);

const revise = tool(
  'revise',
  {
    description:
      "Changes the result of a run that has ended. The same branches get it, on top of any commit of a person's, checked again and through the same gates. It is recorded as the person's decision, so drop or skip only what they have agreed to. A place is a site's `at`, or a path and a line of the diff's new side.",
  },
  { runId, ...revision.shape, waitSeconds },
  ({ runId, waitSeconds, ...wanted }, { options, signal }) =>
    withRun(runId, options, async (session, id) => {
      await session.needWorker({ ownSettings: true });
      await session.use((fieldwork) => fieldwork.revise(id, wanted, { memo: session.memo }));
      return describeResult(await waitAWhile(session, id, waitSeconds, signal), options);
    }),
);

export function addTools(server: McpServer, options: Options): void {
  for (const add of [templates, impact, start, status, diff, answer, revise]) add(server, options);
}
