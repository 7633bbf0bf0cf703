/** Runs a project in DuckDB, and judges a branch by its rows alone. */
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { Files } from '../../../support/flow.js';
import type { Project } from './generate.js';

type Row = Record<string, string | null>;
type Table = { columns: string[]; rows: Row[] };
type Tables = Map<string, Table>;

/** Parcels that share a code have different notes, so no note is a function of its code. No other column is in the order of the ids. */
const PARCELS = [5, 8, 2, 7, 1, 4, 6, 3].map((rank, at) => ({
  id: `${at + 1}`,
  depot_id: `D${rank % 3}`,
  ship_code: `S${at % 3}`,
  weight: `w${rank}`,
  gift_note: `G${(rank * 3) % 8}`,
}));
const DEPOTS = [0, 1].map((at) => ({
  depot_id: `D${at}`,
  city: `city${at}`,
  ship_code: `K${at}`,
  gift_note: `N${at}`,
}));
const LETTERS = [1, 2].map((at) => ({ letter_id: `${at}`, office: `office${at}`, ship_code: `L${at}` }));

/** In a run of the base where each code has its parcel's note attached, the rows show where the notes belong. */
const TAGGED = PARCELS.map((parcel) => ({ ...parcel, ship_code: `${parcel.ship_code}#${parcel.gift_note}` }));

function load(sql: string, rows: Row[], table: string): string {
  const declaration = sql.split(`create table raw.${table} (`)[1]?.split(';')[0] ?? '';
  const columns = [...declaration.matchAll(/(\w+) varchar/gi)].map(([, name]) => name as string);
  return `insert into raw.${table} values ${rows.map((row) => `(${columns.map((name) => `'${row[name]}'`)})`)};`;
}

function toStatement(path: string, text: string): string {
  const model = /^models\/(\w+)/.exec(path)?.[1];
  return model ? `create view ${model} as ${text.replace(/\{\{ ref\('(\w+)'\) \}\}/g, '$1')};` : text;
}

const printRows = (rows: unknown[][]) => String(rows.map((row) => JSON.stringify(row)).sort());
const isNote = (value: string | null | undefined) => /^G\d$/.test(value ?? '');
const noteIn = (value: string | null | undefined) => value?.split('#')[1] ?? null;

const listCodes = ({ columns, rows }: Table) => columns.filter((column) => rows.some((row) => noteIn(row[column])));

const countDistinctCodes = (table: Table | undefined) =>
  new Set(table && listCodes(table).map((code) => String(table.rows.map((row) => noteIn(row[code]))))).size;

export interface Judge {
  /** Some copy of the precedent shows in no row, or is the same as another in every row. */
  isBlind: boolean;
  /** Why a branch is wrong, if it is. */
  findFault(branch: Files): Promise<string | undefined>;
}

export class Engine {
  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  static async start(): Promise<Engine> {
    const instance = await DuckDBInstance.create(':memory:', { threads: '1', enable_external_access: 'false' });
    return new Engine(instance, await instance.connect());
  }

  stop(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }

  /** Runs the base, to judge its branches by. */
  async judgeAgainst(project: Project): Promise<Judge> {
    const base = await this.build(project, project.files, PARCELS);
    const tagged = await this.build(project, project.files, TAGGED);
    return {
      isBlind: [...project.relations].some(([name, copies]) => countDistinctCodes(tagged.get(name)) < copies),
      findFault: async (files) => {
        const branch = await this.build(project, files, PARCELS).catch((error: Error) => error.message);
        if (typeof branch === 'string') return `It does not build: ${branch}`;
        return [...base.keys()].map((name) => findFault(name, base, tagged, branch)).find(Boolean);
      },
    };
  }

  private async build({ order, relations, outside }: Project, files: Files, parcels: Row[]): Promise<Tables> {
    const statements = [outside, ...order.map((path) => toStatement(path, files[path] ?? ''))];
    const raw = statements.filter((sql) => sql.startsWith('create table raw.')).join('');
    const rest = statements.filter((sql) => !sql.startsWith('create table raw.')).join('');
    const loads = load(raw, parcels, 'parcels') + load(raw, DEPOTS, 'depots') + load(raw, LETTERS, 'letters');
    await this.connection.run('begin');
    try {
      await this.connection.run(`create schema raw; ${raw} ${loads} ${rest}`);
      const tables: Tables = new Map();
      for (const name of [...(outside ? [] : ['raw.parcels']), ...relations.keys()]) {
        const result = await this.connection.runAndReadAll(`select * from ${name}`);
        tables.set(name, { columns: result.columnNames(), rows: result.getRowObjectsJson() as Row[] });
      }
      return tables;
    } finally {
      await this.connection.run('rollback');
    }
  }
}

function findFault(name: string, ...runs: [base: Tables, tagged: Tables, branch: Tables]): string | undefined {
  const [base, tagged, branch] = runs.map((run) => run.get(name));
  if (!base || !tagged || !branch) return `${name} is missing.`;
  const oldValues = (row: Row) => base.columns.map((column) => row[column]?.replace(/#G\d/, '') ?? null);
  if (base.columns.some((column) => !branch.columns.includes(column))) return `${name} lost a column.`;
  if (printRows(base.rows.map(oldValues)) !== printRows(branch.rows.map(oldValues)))
    return `The rows of ${name} changed.`;
  const added = branch.columns.filter((column) => !base.columns.includes(column));
  if (added.some((column) => branch.rows.some((row) => row[column] !== null && !isNote(row[column]))))
    return `A new column of ${name} has other values than notes.`;
  const codes = listCodes(tagged);
  if (!codes.length && added.some((column) => branch.rows.some((row) => isNote(row[column]))))
    return `${name} has notes and no codes.`;
  const printNotes = (column: string) =>
    printRows(branch.rows.map((row) => [...oldValues(row), isNote(row[column]) ? row[column] : null]));
  const printExpected = (code: string) => printRows(tagged.rows.map((row) => [...oldValues(row), noteIn(row[code])]));
  const lacking = codes.find((code) => !added.some((column) => printNotes(column) === printExpected(code)));
  return lacking && `No column of ${name} has the notes that go with ${lacking}.`;
}
