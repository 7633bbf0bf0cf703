import { BLOCK_COMMENT, HASH_COMMENTS, type Language, matchComments, SLASH_COMMENTS } from './language.js';

/** Formats that the flow or a drafter of their own reads, and languages of which only the tokens are known. */
export const UNPARSED: Language[] = [
  { name: 'markdown', paths: /\.(mdx?|markdown)$/, isData: true },
  { name: 'csv', paths: /\.[ct]sv$/, isData: true },
  {
    name: 'sql',
    paths: /\.(sql|ddl|[chb]ql|psql|pgsql|bq)(\.j2|\.jinja2?)?$/,
    comments: matchComments(String.raw`--.*|${BLOCK_COMMENT}|\{#[^]*?(?:#\}|$)`, String.raw`'[^']*'|"[^"\n]*"`),
  },
  {
    name: 'protobuf',
    paths: /\.proto$/,
    labels: { protobuf: /\.proto$/ },
    comments: SLASH_COMMENTS,
    isInterface: true,
  },
  { name: 'avro-idl', paths: /\.avdl$/, comments: SLASH_COMMENTS, pairsBrackets: true, isInterface: true },
  { name: 'graphql', paths: /\.(graphqls?|gql)$/, isInterface: true },
  { name: 'flatbuffers', paths: /\.fbs$/, isInterface: true },
  { name: 'prisma', paths: /\.prisma$/, isInterface: true },
  {
    name: 'csharp',
    paths: /\.cs$/,
    comments: SLASH_COMMENTS,
    pairsBrackets: true,
    tests: { test: /^\s*\[(Fact|Theory|Test)\]/, assertion: /(^|[\s.({])Assert\./ },
  },
  {
    name: 'swift',
    paths: /\.swift$/,
    comments: SLASH_COMMENTS,
    pairsBrackets: true,
    tests: { assertion: /(^|[\s.({])XCTAssert/ },
  },
  { name: 'php', paths: /\.php$/, comments: SLASH_COMMENTS, tests: {} },
  { name: 'ruby', paths: /\.rb$/, comments: HASH_COMMENTS, tests: {} },
  { name: 'shell', paths: /\.sh$/, comments: HASH_COMMENTS, tests: {} },
  { name: 'elixir', paths: /\.exs$/, comments: HASH_COMMENTS },
];
