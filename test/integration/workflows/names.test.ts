import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commit } from '../../support/repos.js';
import { diligent, filesAfter } from '../../support/scripts.js';
import { editWorkspace, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../../support/visits.js';

describe("an entity's names in each repository", () => {
  // The tracker calls a visit a hit. The warehouse's hits are something else, with a referrer of their own.
  const renamed = (text) => text.replaceAll('Visit', 'Hit').replaceAll('visit', 'hit');
  const moved = Object.entries(VISITS.tracker).flatMap(([path, text]) => [
    [path, null],
    [renamed(path), renamed(text)],
  ]);
  const files = { warehouse: { 'tables/hits.sql': 'CREATE TABLE hits (\n    song TEXT,\n    referrer TEXT\n);\n' } };

  test('serve discovery, gates and the look for the target, each in its own repository', async () => {
    const file = makeVisits({ tracker: { entities: { visits: 'Hit' } }, files });
    const service = await serve(file);
    commit(join(service.folder, 'tracker'), Object.fromEntries(moved));

    const result = await service.run(ADD_CAMPAIGN);

    expect(service.changed(result)).toEqual([
      'tracker/proto/hits.proto',
      'tracker/src/hits.py',
      'warehouse/docs/visits.md',
      'warehouse/models/fct_visits.sql',
      'warehouse/models/stg_visits.sql',
      'warehouse/tables/raw_visits.sql',
    ]);
    service.merge(result);
    expect((await service.run({ ...ADD_CAMPAIGN, entity: 'hit' })).status).toBe('exists');

    editWorkspace(file, (workspace) => Object.assign(workspace, { gates: [{ entity: 'Hit', action: 'block' }] }));
    const request = { template: 'document-columns', entity: 'visits', columns: ['page_count'] };
    expect((await service.run(request)).status).toBe('blocked');
  });
});

describe('a field that changes at a hop', () => {
  const hopping = (hop) => ({ ...ADD_CAMPAIGN, fields: [{ name: 'campaign', type: 'string', hops: [hop] }] });
  const AT_MODEL = hopping({ at: 'stg_visits', name: 'campaign_key', expression: 'lower(campaign)' });

  test('is drafted under each name on its own side of a model, and left open where copying cannot tell', async () => {
    const service = await serve(makeVisits());

    const result = await service.run(AT_MODEL);

    expect(service.show(result, 'tracker/proto/visits.proto')).toContain('string campaign = 6;');
    expect(service.show(result, 'warehouse/tables/raw_visits.sql')).toContain('campaign TEXT,');
    expect(service.show(result, 'warehouse/models/fct_visits.sql')).toContain('    campaign_key,');
    expect(
      result.sites
        .filter(({ outcome }) => outcome === 'open')
        .map(({ path }) => path)
        .sort(),
    ).toEqual(['docs/visits.md']);
    expect(service.show(result, 'warehouse/models/stg_visits.sql')).toContain('    lower(campaign) AS campaign_key,');
    expect(result.decisions.fields).toMatchObject([
      { repo: 'tracker', name: 'campaign' },
      { repo: 'warehouse', name: 'campaign_key', requested: 'campaign', at: 'stg_visits' },
    ]);
  });

  test('is told to the specialists, and exists only once the last name stands too', async () => {
    let wanted;
    const service = await serve(makeVisits(), { script: (request) => diligent(wanted)(request) });
    const add = (path, find, added) => ({ repo: 'warehouse', path, find, replace: `${find}\n${added}` });
    wanted = filesAfter(service.folder, [
      add('models/stg_visits.sql', '    referrer,', '    lower(campaign) AS campaign_key,'),
      add('docs/visits.md', 'led here. |', '| campaign_key | The campaign. |'),
    ]);

    const result = await service.run(AT_MODEL);

    expect(result.status).toBe('succeeded');
    expect(service.requests[0].brief).toContain(
      'At stg_visits, campaign arrives and goes on as campaign_key, computed as: lower(campaign)',
    );
    service.merge(result);
    expect((await service.run(AT_MODEL)).status).toBe('exists');
    expect((await service.run(hopping({ at: 'warehouse', name: 'other' }), { dryRun: true })).status).toBe('planned');
  });

  test('is refused at a place that is not on the route', async () => {
    const service = await serve(makeVisits());
    await expect(service.run(hopping({ at: 'stg_visit', name: 'key' }))).rejects.toThrow(
      /fields\[0\]\.hops\[0\]\.at: "stg_visit" is no repository.*Did you mean "stg_visits"/,
    );
  });
});
