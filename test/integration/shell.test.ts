import { expect, test } from 'vitest';
import { call } from '../support/endpoint.js';
import { agreeable, finish, isReader } from '../support/scripts.js';
import { serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const shell = (command) => call('shell', { command });

test("what a shell changes is committed under the rules of any edit, and a reader's is dropped", async () => {
  const files = { warehouse: { 'jobs/visits.sh': 'cut -f referrer\n', 'tests/a.txt': 'old\n', LICENSE: 'old\n' } };
  const commands = [
    'sed -i s/old/new/ warehouse/tests/a.txt warehouse/LICENSE; echo new > tracker/b.txt; rm tracker/src/send_visits.py; false',
    'cat warehouse/tests/a.txt warehouse/LICENSE; git -C tracker status --short',
    "printf 'a\\0b' > tracker/c.bin; ln -s /etc/hostname tracker/link; echo 'def f(:' > tracker/d.py",
    'rm tracker/d.py; seq 1000000',
    'for n in $(seq 201); do echo > tracker/many$n; done',
  ];
  const service = await serve(makeVisits({ specialists: undefined, files, warehouse: { protect: ['LICENSE'] } }), {
    env: { FIELDWORK_SANDBOX: 'on' },
    script(request) {
      if (isReader(request)) return request.turn ? agreeable(request) : [shell('echo mine > warehouse/tests/a.txt')];
      return request.turn ? [finish(request)] : commands.map(shell);
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  const [edited, read, odd, long, many] = service.requests[1].results;
  expect(edited).toMatch(
    /^.Its exit status was not 0..\nChanged: tracker\/b.txt, .*tests\/a.txt\nRefused: warehouse\/LICENSE .*protected/,
  );
  expect(read).toBe('new\nold');
  expect(odd).toMatch(/^Changed: tracker\/d.py\n.*c.bin is not text.\ntracker\/d.py does not parse/);
  expect(long).toMatch(/^1\n2\n.*characters left out.*\n1000000\n/s);
  expect(long.length).toBeLessThan(17_000);
  expect(many).toContain('none was kept');
  expect(service.requests.at(-1).results).toEqual([expect.stringContaining('dropped')]);
  expect(result.status, result.summary).toBe('succeeded');
  expect(service.show(result, 'warehouse/tests/a.txt')).toBe('new\n');
  expect(service.changed(result).filter((key) => key.startsWith('tracker') || key.endsWith('LICENSE'))).toEqual([
    'tracker/b.txt',
    'tracker/proto/visits.proto',
    'tracker/src/send_visits.py',
    'tracker/src/visits.py',
  ]);
});
