import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { reachHost } from '../../cli/host/link.js';
import { eventually, fieldwork } from '../cli/fixture.js';
import { call, startEndpoint } from '../support/endpoint.js';
import { agreeable, finish } from '../support/scripts.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

async function openPage() {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  // The page needs nothing from beyond this machine.
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath, args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1400, height: 2000 } });
  page.setDefaultTimeout(120_000);
  return page;
}

/** All that the page says. Markdown is shown in frames. */
async function textOf(page) {
  const texts = page.frames().map((frame) => frame.evaluate(() => document.body.textContent).catch(() => ''));
  return (await Promise.all(texts)).join('\n').replaceAll('\u200b', '').replaceAll('\u00a0', ' ');
}

/** `fieldwork dev` on a workspace, a browser, and what a person does in it. */
async function openWebUi(file, script) {
  const endpoint = script && (await startEndpoint(script));
  onTestFinished(() => endpoint?.stop());
  const type = (...args) => fieldwork(dirname(file), args, { env: endpoint?.env });
  const dev = type('dev');
  await eventually(() => dev.printed.stdout).toContain('Web UI');
  const page = await openPage();

  async function chooseAction(name) {
    await page.getByRole('button', { name: 'More Actions' }).click();
    await page.getByRole('menuitem', { name }).click();
  }
  async function fillData(form, data) {
    await form.locator('.cm-content').first().click();
    await page.keyboard.press('Control+A');
    await page.keyboard.insertText(data);
    await form.getByText('only single JSON payload').click();
  }
  return {
    page,
    workflows: `${/http\S+/.exec(dev.printed.stdout)[0]}/namespaces/default/workflows`,
    type,
    chooseAction,
    async submitStart(id, argument) {
      await page.getByRole('textbox', { name: 'Workflow ID' }).fill(id);
      await fillData(page.locator('main'), JSON.stringify(argument));
      await page.getByRole('button', { name: 'Start Workflow' }).click();
      await page.locator(`a[href*='workflows/${id}/']`).click();
      await page.waitForURL(new RegExp(`workflows/${id}/.*/timeline`));
    },
    async expectToShow(...texts) {
      for (const text of texts) await eventually(() => textOf(page)).toContain(text);
    },
    /** Loads a tab of the run anew. The page asks for User Metadata once, when it is opened. */
    openTab: (tab) => page.goto(page.url().replace(/[\w-]+(\?.*)?$/, tab)),
    /** Sends an update or a signal with the data that the page offers. */
    async reply(action, name, edit = (data) => data.replace('YOUR NAME', 'Ada')) {
      const [data] = /\{"digest".*\}/.exec(await textOf(page));
      await chooseAction(action);
      const form = page.getByRole('dialog', { name: action });
      await form.getByRole('button', { name: /^Select a/ }).click();
      await form.getByRole('option', { name: new RegExp(`^${name}`) }).click();
      await fillData(form, edit(data));
      const sent = page.waitForResponse((response) => new URL(response.url()).pathname.endsWith(`/${name}`));
      await form.getByRole('button', { name: 'Submit' }).click();
      await sent;
    },
  };
}

const MARKUP =
  'Says **finance** in [the wiki](/audit) <img src=x> `` {runId} _a_ 1/2 --b (c) http://wiki.invalid &amp;';

test("a run is started, approved and read in the web UI's own forms and pages", async () => {
  const checks = [{ name: 'lint', run: 'seq 200; ! grep -rn campaign models' }];
  const ui = await openWebUi(makeVisits({ gates: [{ action: 'approve', reason: MARKUP }], warehouse: { checks } }));
  const { page, type, expectToShow, openTab } = ui;

  await page.goto(`${ui.workflows}/start-workflow`);
  await page.getByRole('textbox', { name: 'Task Queue' }).fill('fieldwork');
  await page.getByRole('textbox', { name: 'Workflow Type' }).fill('fieldOnboarding');
  await ui.submitStart('ticket-1', { workspace: 'visits', request: ADD_CAMPAIGN });
  expect((await type('status', 'ticket-1', '--wait')).status).toBe(3);
  await openTab('user-metadata');
  await expectToShow('Add campaign to visits', MARKUP, 'warehouse/models/stg_visits.sql', 'fieldwork approve ticket-1');
  expect(await page.frameLocator('#user-metadata-current-details').locator('a, img, em, strong').count()).toBe(0);

  await ui.reply('Send a Signal', 'approve', () => '{"by": "Ada"}');
  await openTab('user-metadata');
  await expectToShow('was refused. approve: digest: is missing');
  await ui.reply('Send an Update', 'approve');
  expect((await type('status', 'ticket-1', '--wait')).stdout).toContain('approved by Ada');

  await openTab('user-metadata');
  await expectToShow(
    'needs-attention, not verified',
    'fieldwork/ticket-1',
    'campaign arrives',
    'Finish the change first',
    'fieldwork logs ticket-1',
  );
  await openTab('timeline');
  await expectToShow('Record the approval', 'Publish the branches');
  await page.getByText('warehouse: lint').last().click({ force: true });
  await expectToShow('Failed: warehouse/lint. The whole log: fieldwork logs ticket-1 warehouse/lint');

  await ui.chooseAction('Start Workflow Like This One');
  await expectToShow('"like": "referrer"');
  await ui.submitStart('ticket-2', { workspace: 'visits', request: { ...ADD_CAMPAIGN, lik: 'referrer' } });
  await eventually(async () => (await type('status', 'ticket-2')).stdout).toContain('ticket-2: failed');
  await openTab('user-metadata');
  await expectToShow('Did you mean', 'fieldwork run REQUEST');
  await page.goto(
    `${ui.workflows}?query=${encodeURIComponent("FieldworkStatus = 'failed' AND FieldworkEntity = 'visit'")}`,
  );
  await page.getByRole('link', { name: 'ticket-2' }).first().waitFor();
  expect(await textOf(page)).not.toContain('ticket-1');
});

const STAGING = 'warehouse/models/stg_visits.sql';
const EDIT = 'lower(campaign) AS campaign, -- <b>{runId}</b> `a` ```';

function editStaging(request) {
  if (!request.sites.some(({ file }) => file === STAGING)) return agreeable(request);
  return request.turn ? [finish(request)] : [call('replace', { path: STAGING, old: 'campaign,', new: EDIT })];
}

test("a credentials gate shows the model's code and is rejected, and a specialist's page shows its turns", async () => {
  const file = makeVisits({
    gates: [{ credentials: true, action: 'approve', reason: 'Live warehouse' }],
    warehouse: { checks: [{ name: 'live', run: 'true', env: ['WAREHOUSE_PASSWORD'] }] },
    beside: { 'request.json': JSON.stringify(ADD_CAMPAIGN) },
  });
  const ui = await openWebUi(file, editStaging);
  const { page, type, expectToShow, openTab } = ui;
  const { stdout, stderr } = await type('run', 'request.json', '--yes', '--json');
  const { runId } = JSON.parse(stdout);

  await page.goto(/Web UI: (\S+)/.exec(stderr)[1]);
  await expectToShow('Live warehouse', 'Changed files in tracker, warehouse', `+    ${EDIT}`);
  await ui.reply('Send an Update', 'reject');
  expect((await type('status', runId, '--wait')).status).toBe(1);
  await openTab('user-metadata');
  await expectToShow('blocked', 'Ada rejected it, so nothing was published');

  await page.goto(ui.workflows);
  await page
    .getByRole('link', { name: `${runId}/population:kafka` })
    .first()
    .click();
  await expectToShow('population: Kafka source, turn 1: finish');
});

test("a batch's page leads to its runs, and with no worker the report is in the memo", async () => {
  const requests = [ADD_CAMPAIGN, { ...ADD_CAMPAIGN, like: 'nowhere' }];
  const file = makeVisits({ beside: { 'requests.json': JSON.stringify(requests) } });
  const { page, type, expectToShow, openTab } = await openWebUi(file);
  const { stdout, stderr } = await type('run', 'requests.json', '--yes', '--json');
  const [{ runId }] = JSON.parse(stdout);

  await page.goto(/Web UI: (\S+)/.exec(stderr)[1]);
  await expectToShow('2 of 2 runs have ended', 'succeeded, not verified', `tracker: fieldwork/${runId}`);
  const link = page.frameLocator('#user-metadata-current-details').getByRole('link', { name: runId });
  await page.goto(await link.evaluate(({ href }) => href));
  await page.waitForURL(/timeline/);

  await type('stop');
  const { link: hold } = await reachHost({ workspaceFile: file, workspaceName: 'visits', purpose: 'read' });
  onTestFinished(() => hold.release());
  await openTab('user-metadata');
  await expectToShow('see the Memo tab');
  await openTab('memo');
  await expectToShow('succeeded, not verified', `fieldwork diff ${runId}`);
});
