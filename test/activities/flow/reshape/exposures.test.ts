import { describe, expect, it } from 'vitest';
import { listTaskSites } from '../../../../activities/columns/reshape.js';
import { flowOf } from '../../../support/flow.js';
import { DBT, draftPlan, ofColumn } from '../../../support/reshape.js';

const FILES = {
  ...DBT,
  'models/parcels.sql': 'select id, code, code as label from raw.boxes',
  'models/post.sql': "select id, code, label from {{ ref('parcels') }}",
  'models/side.sql': "select id, code, label from {{ ref('parcels') }}",
  'models/e.yml': 'exposures:\n  - name: board\n    depends_on: ["ref(\'post\')"]\n',
};

describe('an exposure that may show the column', () => {
  it.each([{ does: 'remove' }, { does: 'rename', to: 'tag' }])('holds back every edit of $does', async (reshape) => {
    const draft = await draftPlan(FILES, ofColumn(reshape));
    expect(draft.files).toEqual(FILES);
    expect(draft.open).toEqual([expect.stringMatching(/^The exposure board depends on post/)]);
  });

  it('holds back no contract, which is asked for once readers have moved', async () => {
    const { files } = await draftPlan(FILES, ofColumn({ does: 'contract', to: 'label' }));
    expect(files['models/post.sql']).toBe("select id, label from {{ ref('parcels') }}");
  });

  it.each([{ does: 'remove' }, { does: 'rename', to: 'tag' }, { does: 'contract', to: 'label' }])(
    'is a fact to be judged, and neither a guess nor a use that refuses the run, for $does',
    async (reshape) => {
      const flow = await flowOf(FILES);
      const sites = listTaskSites(flow, ofColumn(reshape)(flow).tasks).filter(({ path }) => path === 'models/e.yml');
      expect(sites).toMatchObject([{ basis: 'fact', rank: 'edit', role: undefined }]);
    },
  );
});
