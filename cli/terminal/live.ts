import { describeOutage } from '../../contracts/outage.js';
import type { StageResult } from '../../contracts/result.js';
import type { Progress } from '../../contracts/run.js';
import { type Style, say } from './print.js';

const ENDINGS: Partial<Record<StageResult['status'], { mark: string; style: Style }>> = {
  succeeded: { mark: '✓', style: 'green' },
  skipped: { mark: '-', style: 'dim' },
  'needs-attention': { mark: '!', style: 'yellow' },
};

/** Shows a run's progress as lines that are only ever added to, so that a log reads as a terminal does. */
export function showProgress(): (progress: Progress) => void {
  const began = Date.now();
  const ended = new Map<string, string>();
  let lastDoing = '';
  let lastOutage = '';
  const line = (text: string, style: Style) =>
    say(`${`${Math.round((Date.now() - began) / 1000)}s`.padStart(5)}  ${text.replace(/\s+/g, ' ')}`, style);

  return ({ status, step, stages, working, outage }) => {
    // A run that finds its target there already never came to its stages.
    for (const stage of status === 'exists' ? [] : stages) {
      const ending = ENDINGS[stage.status];
      if (!ending || ended.get(stage.name) === stage.status) continue;
      ended.set(stage.name, stage.status);
      const who = stage.specialists.length ? ` (${stage.specialists.join(', ')})` : '';
      // A later stage, or the proof, may yet settle what a stage has left.
      const standing = stage.status === 'needs-attention' && status === 'running' ? 'not settled yet' : stage.status;
      line(`${ending.mark} ${stage.name}: ${standing}${who}`, ending.style);
    }
    const doing = working.length ? `${step}: ${working.join(', ')}` : step;
    if (status === 'running' && doing !== lastDoing) line(`· ${doing}`, 'dim');
    lastDoing = doing;
    const held = outage ? describeOutage(outage) : '';
    if (held && held !== lastOutage) line(`! ${held}`, 'yellow');
    if (!held && lastOutage && status === 'running') line('· going on', 'dim');
    lastOutage = held;
  };
}
