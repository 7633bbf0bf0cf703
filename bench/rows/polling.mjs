import { simulateDay } from '../polling-day.mjs';
import { amount, judged, row } from '../table.mjs';

export async function measure() {
  const days = [
    await simulateDay({ workerCount: 1, isApp: false }),
    await simulateDay({ workerCount: 4, isApp: true }),
  ];
  const count = (what, key, most) =>
    row(
      'polling',
      what,
      ...days.map((day) => amount(day[key])),
      judged(
        most ? `≤ ${amount(most)}` : 'none',
        days.every((day) => day[key] <= most),
      ),
    );
  const delay = (what, share) =>
    row(
      'polling',
      what,
      ...days.map(({ minutes }) => amount(Math.round(minutes[Math.floor(share * (minutes.length - 1))]), 'min')),
      '',
    );
  return [
    count('requests that count, in the busiest hour', 'busiestHour', 5000),
    count('all requests, in the busiest minute', 'busiestMinute', 900),
    count('requests refused', 'refused', 0),
    count('comments never seen', 'missed', 0),
    delay('until a comment is seen, median', 0.5),
    delay('until a comment is seen, longest', 1),
  ];
}
