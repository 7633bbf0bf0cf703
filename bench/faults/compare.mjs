import { isDeepStrictEqual } from 'node:util';

const turnOf = ({ specialist, turn }) => `${specialist}, turn ${turn + 1}`;

/** A worker goes on with what it has for a while after the server is gone, and is given up after this long. */
const HEARTBEAT_MS = 5000;

/** Whether a worker or the server was lost around the call, and before its specialist had gone on to another. */
function wasInFlight(call, again, { calls, kills }) {
  const hadGoneOn = calls.some(({ specialist, at }) => specialist === call.specialist && at > call.at && at < again.at);
  const isLost = kills.some(({ victim, at }) => victim !== 'command' && at > call.at - HEARTBEAT_MS && at < again.at);
  return isLost && !hadGoneOn;
}

/** The figures of a run, with a fault for each promise that it broke. */
export function compare(run, undisturbed) {
  const faults = [...run.faults];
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
  const { kills, resumes, published } = run;
  return { faults, kills, resumes, published, modelCalls: run.calls.length, repeatedCalls: repeats.length };
}
