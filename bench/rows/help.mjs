import { fieldwork, node } from '../command.mjs';
import { sideBySide, timed } from '../measure.mjs';
import { ratio } from '../table.mjs';

export async function measure() {
  const [help, empty] = await sideBySide(
    { turns: 21, warmUps: 2 },
    () => timed(() => fieldwork(['--help'])),
    () => timed(() => node(['-e', '0'])),
  );
  return [
    ratio({
      what: '`fieldwork --help`',
      against: '`node -e 0`',
      ours: help.ms,
      theirs: empty.ms,
      unit: 'ms',
      atMost: 5,
    }),
  ];
}
