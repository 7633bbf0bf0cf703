import { isAvro } from '../../syntax/avro.js';
import { guessCategory } from '../../syntax/categories.js';
import { changesCode, type Diff } from '../../syntax/diff.js';
import type { Source } from '../../syntax/sources.js';
import { isLive, type Planner, type RepoStep } from '../plan/step.js';

interface Registry {
  name: string;
  takes(schema: Source): boolean;
  /** Texts of which any shows that the repository uses it, and the files to look in. */
  signs: string[];
  files?: string[];
  command?: string;
}

const isProtobuf = ({ path }: Source) => path.endsWith('.proto');
const isMessageSchema = (source: Source) => isAvro(source) || isProtobuf(source);
const isJsonSchema = ({ path, text }: Source) => path.endsWith('.json') && text.includes('json-schema.org/');

/** The first row that takes a schema, and whose sign the repository has, wins. */
const REGISTRIES: Registry[] = [
  { name: 'the Iglu registry', takes: ({ path }) => /\/jsonschema\/\d+-\d+-\d+$/.test(path), signs: ['iglu'] },
  {
    name: 'the schema registry',
    takes: isMessageSchema,
    signs: ['kafka-schema-registry-maven-plugin'],
    files: ['*pom.xml'],
    command: 'mvn schema-registry:register',
  },
  { name: 'the schema registry', takes: isMessageSchema, signs: ['schema.registry.url', 'SchemaRegistryClient'] },
  {
    name: 'the schema registry',
    takes: isJsonSchema,
    signs: ['KafkaJsonSchemaSerializer', 'schema_registry.json_schema'],
  },
  {
    name: 'the Buf Schema Registry',
    takes: isProtobuf,
    signs: ['name: buf.build/'],
    files: ['*buf.yaml'],
    command: 'buf push',
  },
];

/** A producer that may not register schemas itself fails until someone has. */
export const planRegistries: Planner = async (diff) => {
  let schemas = diff.edits.flatMap((edit) =>
    edit.after && isLive(edit.after) && changesCode(edit) ? [edit.after] : [],
  );
  const steps: RepoStep[] = [];
  for (const registry of REGISTRIES) {
    const taken = schemas.filter(registry.takes);
    if (!taken.length || !(await isUsed(diff, registry))) continue;
    schemas = schemas.filter((schema) => !taken.includes(schema));
    const text = `Register this schema with ${registry.name}, before releasing a producer that writes it.`;
    const oldRows = 'Messages already written keep the schema that they were written with.';
    steps.push(
      ...taken.map(
        ({ path }) =>
          ({
            kind: 'deploy',
            phase: 'prepare',
            needsFiles: true,
            path,
            text,
            command: registry.command,
            oldRows,
          }) as const,
      ),
    );
  }
  return steps;
};

async function isUsed({ after }: Diff, { signs, files }: Registry): Promise<boolean> {
  return (await after.containing(signs, files)).some(({ path }) => guessCategory(path) === 'source');
}
