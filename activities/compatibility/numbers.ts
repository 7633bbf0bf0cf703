import type { Finding } from '../../contracts/site.js';
import { findFreeNumber } from '../syntax/free-number.js';
import type { Source } from '../syntax/sources.js';
import { type Block, isReserved, isThrift, type NumberedMember, readNumberedBlocks } from './numbered.js';
import { makeFinding, type Rule } from './rule.js';

type NumberConflict = [rule: string, message: string] | undefined;

/** Protobuf and Thrift know a field by its number, so a number must keep its meaning for ever. */
export const numbersKept: Rule = ({ edits }) =>
  edits.flatMap(({ before, after }) => {
    if (!after) return [];
    const old = new Map(readNumberedBlocks(before).map((block) => [block.name, block]));
    return readNumberedBlocks(after).flatMap((block) => {
      const was = old.get(block.name);
      const findings = block.members.flatMap((member) => {
        const breach = findConflict(member, block, was);
        return breach ? [makeFinding(after, member.offset, ...breach)] : [];
      });
      // Thrift has no way to reserve a number.
      return was && !isThrift(after) ? [...findings, ...findUnreserved(after, block, was)] : findings;
    });
  });

function findConflict(member: NumberedMember, block: Block, was: Block | undefined): NumberConflict {
  const { name, number } = member;
  const isOld = (other: NumberedMember) =>
    was?.members.some((old) => old.name === other.name && old.number === other.number);
  if (isOld(member)) return undefined;
  const former = was?.members.find((old) => old.name === name);
  if (former) {
    const change = `${block.name}.${name} was number ${former.number} and is now ${number}`;
    return ['number-changed', `${change}, so data already written is misread. Give it ${former.number} again.`];
  }
  const mend = `Give ${name} the number ${findNextFree(block, number, was)}.`;
  const sharing = block.members.find(
    (other) => other.number === number && other !== member && (isOld(other) || other.offset < member.offset),
  );
  const taken = sharing ?? was?.members.find((old) => old.number === number);
  // A renaming keeps the number and the type, and says that it is one by reserving the old name.
  const isRenamed = !sharing && taken?.type && taken.type === member.type && block.reservedNames.includes(taken.name);
  if (taken && !block.aliases && !isRenamed) {
    return ['number-reused', `Number ${number} of ${block.name} belongs to ${taken.name}. ${mend}`];
  }
  if (isReserved(block, number) || (was && isReserved(was, number))) {
    return ['number-reserved', `Number ${number} is reserved in ${block.name}, and must stay so. ${mend}`];
  }
  if (block.reservedNames.includes(name)) {
    return ['name-reserved', `The name ${name} is reserved in ${block.name}: a removed field had it. Choose another.`];
  }
  if (was && member.required) {
    return ['required-added', `${block.name}.${name} is required, so older data cannot be read. Make it optional.`];
  }
  return undefined;
}

function findNextFree(block: Block, like: number, was = block): number {
  const isTaken = (number: number) => isReserved(block, number) || isReserved(was, number);
  const numbers = [...block.members, ...was.members].map(({ number }) => number).filter((number) => !isTaken(number));
  return findFreeNumber(
    numbers,
    [...block.reserved, ...was.reserved].filter(({ to }) => Number.isFinite(to)),
    like,
  );
}

function findUnreserved(source: Source, block: Block, was: Block): Finding[] {
  return was.members
    .filter((old) => !block.members.some(({ name, number }) => name === old.name || number === old.number))
    .filter(({ number }) => !isReserved(block, number))
    .map(({ name, number }) => {
      const mend = `Add \`reserved ${number};\` and \`reserved "${name}";\` to ${block.name}.`;
      const message = `${name} was removed, and a later field could take its number. ${mend}`;
      return makeFinding(source, block.start - 1, 'number-not-reserved', message);
    });
}
