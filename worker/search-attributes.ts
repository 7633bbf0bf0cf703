import type { Client, Connection } from '@temporalio/client';
import type { Logger } from '@temporalio/common';
import { encodeSearchAttributeIndexedValueType } from '@temporalio/common/lib/search-attributes';
import { SEARCH_ATTRIBUTES, type SearchAttribute } from '../contracts/run.js';
import { extractReason, promptly } from './temporal.js';

/** The services of a cluster each learn of a new attribute in their own time, so it must be seen twice, this far apart. */
const SETTLE_SECONDS = 5;
const LOOK_AGAIN_SECONDS = 60;

/** Each group is used whole or not at all. A namespace that 0.1.0 set up has only the first, and may refuse more. */
const FIRST: SearchAttribute[] = ['FieldworkTemplate', 'FieldworkEntity', 'FieldworkWorkspace', 'FieldworkStatus'];
const LATER: SearchAttribute[] = ['FieldworkVerified'];

const encodeType = (name: SearchAttribute) => encodeSearchAttributeIndexedValueType(SEARCH_ATTRIBUTES[name]) as number;

const getOperatorService = (temporal: Client) => (temporal.connection as Connection).operatorService;

/** The namespace's attributes with their types. Temporal Cloud, and a cluster that guards its operators' API, do not tell. */
async function fetchTypes(temporal: Client): Promise<Record<string, number> | undefined> {
  const { namespace } = temporal.options;
  const listed = promptly(temporal, () => getOperatorService(temporal).listSearchAttributes({ namespace }));
  return (await listed.catch(() => undefined))?.customAttributes;
}

/** Whether the server answers a query that names them all. One of another type would hold a run up for good. */
export async function hasSearchAttributes(temporal: Client, names = FIRST): Promise<boolean> {
  const query = names
    .map((name) => `${name} = ${SEARCH_ATTRIBUTES[name] === 'BOOL' ? 'true' : "'none'"}`)
    .join(' AND ');
  const [types, counted] = await Promise.all([
    fetchTypes(temporal),
    promptly(temporal, () => temporal.workflow.count(query)).catch(() => undefined),
  ]);
  return counted !== undefined && names.every((name) => !types || types[name] === encodeType(name));
}

async function register(temporal: Client, names: SearchAttribute[]): Promise<void> {
  const types = (await fetchTypes(temporal)) ?? {};
  const clash = names.find((name) => name in types && types[name] !== encodeType(name));
  if (clash) throw new Error(`${clash} is there with another type`);
  const searchAttributes = Object.fromEntries(
    names.filter((name) => !(name in types)).map((name) => [name, encodeType(name)]),
  );
  if (!Object.keys(searchAttributes).length) return;
  const { namespace } = temporal.options;
  await promptly(temporal, () => getOperatorService(temporal).addSearchAttributes({ namespace, searchAttributes }));
}

/** Registers the attributes if they are lacking and it may. Gives a function that lists them once runs can set them. */
async function ensureGroup(temporal: Client, names: SearchAttribute[], log: Logger, stopped: AbortSignal) {
  let isSearchable = await hasSearchAttributes(temporal, names);

  function scheduleLook(seconds: number, wasSeen: boolean): void {
    setTimeout(async () => {
      const isSeen = !stopped.aborted && (await hasSearchAttributes(temporal, names));
      isSearchable = isSeen && wasSeen;
      if (isSearchable) log.info('Runs set the search attributes from now on', { names });
      else if (!stopped.aborted)
        scheduleLook(isSeen ? SETTLE_SECONDS : Math.min(seconds * 2, LOOK_AGAIN_SECONDS), isSeen);
    }, seconds * 1000).unref();
  }

  if (!isSearchable) {
    await register(temporal, names).catch((error) => {
      const wanted = Object.fromEntries(names.map((name) => [name, SEARCH_ATTRIBUTES[name]]));
      const meta = { reason: extractReason(error), wanted };
      log.warn('The search attributes could not be registered. Runs go without them until they are', meta);
    });
    scheduleLook(1, false);
  }
  return () => (isSearchable ? names : []);
}

/** Gives a function that lists the attributes which runs can set by now. */
export async function ensureSearchAttributes(temporal: Client, log: Logger, stopped: AbortSignal) {
  // One after the other: two registrations at once overwrite each other's change to the namespace.
  const listFirst = await ensureGroup(temporal, FIRST, log, stopped);
  const listLater = await ensureGroup(temporal, LATER, log, stopped);
  return () => [...listFirst(), ...listLater()];
}
