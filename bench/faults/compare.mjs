import { isDeepStrictEqual } from 'node:util';

const turnOf = ({ specialist, turn }) => `${specialist}, turn ${turn + 1}`;

/** Whether a worker was lost after the call came, and before its specialist had gone on to another. */
function wasInFlight(call, again, { calls, kills, workerStarts }) {
  const between = ({ at }) => at > call.at && at < again.at;
  const hadGoneOn = calls.some((other) => other.specialist === call.specialist && between(other));
  const isLost = kills.some(({ victim, at }) => victim !== 'command' && at < again.at);
  return isLost && workerStarts.some((at) => between({ at })) && !hadGoneOn;
}

/** The figures of a run, with a fault for each promise that it broke. */
export function compare(run, undisturbed) {
  const faults = [];
  const expectSame = (what, of) => {
    if (isDeepStrictEqual(of(run), of(undisturbed))) return;
    faults.push(`${what}: ${JSON.stringify(of(run))}, not ${JSON.stringify(of(undisturbed))}`);
  };
  for (const { status, result, stderr } of [undisturbed, run]) {
    if (status !== 0 || !result.verified) faults.push(`It exited with ${status}: ${result?.summary ?? stderr}`);
  }
  expectSame('published', ({ published }) => published);
  expectSame('reported', ({ result }) =>
    result?.repos.map(({ name, branch, pullRequest }) => [name, branch, pullRequest?.number]),
  );
  expectSame('usage', ({ result }) => result?.usage);

  const repeats = run.calls.flatMap((again, index) => {
    const call = run.calls.slice(0, index).findLast(({ body }) => isDeepStrictEqual(body, again.body));
    return call ? { call, again } : [];
  });
  for (const { call, again } of repeats) {
    if (!wasInFlight(call, again, run)) faults.push(`A call was repeated that was not in flight: ${turnOf(call)}`);
  }
  const distinct = run.calls.length - repeats.length;
  if (distinct !== undisturbed.calls.length) faults.push(`${distinct} calls differ, not ${undisturbed.calls.length}`);

  for (const each of run.left) faults.push(`Left behind: ${each}`);
  const { kills, missed, resumes, published } = run;
  return { faults, kills, missed, resumes, published, modelCalls: run.calls.length, repeatedCalls: repeats.length };
}
