import { describe, expect, it } from 'vitest';
import { findName, listSpellings, respell, splitWords } from '../../../activities/syntax/spellings.js';

describe('spellings', () => {
  it.each([
    ['userID', ['user', 'id']],
    ['HTTPStatus', ['http', 'status']],
    ['P2P_HOST', ['p2p', 'host']],
    ['ipv6Address', ['ipv6', 'address']],
  ])('splits %s', (name, words) => expect(splitWords(name)).toEqual(words));

  it('lists every style, with and without initialisms', () => {
    expect(listSpellings('user_id')).toEqual(['user_id', 'userId', 'userID', 'UserId', 'UserID', 'USER_ID', 'user-id']);
  });

  it('finds a name inside longer identifiers, but only on word boundaries', () => {
    const found = findName('user_id getUserID() superuser_id user_ids OLD_USER_ID', 'user_id');
    expect(found.map(({ text, whole }) => [text, whole])).toEqual([
      ['user_id', true],
      ['UserID', false],
      ['USER_ID', false],
    ]);
  });

  it.each([
    ['UserID', 'PageURL'],
    ['UserId', 'PageUrl'],
    ['userName', 'pageUrl'],
    ['USER_ID', 'PAGE_URL'],
    ['user-id', 'page-url'],
    ['user', 'page_url'],
  ])('respells in the style of %s', (written, wanted) => expect(respell('page_url', written)).toBe(wanted));
});
