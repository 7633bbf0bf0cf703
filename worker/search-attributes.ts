import type { Client, Connection } from '@temporalio/client';
import type { Logger } from '@temporalio/common';
import { encodeSearchAttributeIndexedValueType } from '@temporalio/common/lib/search-attributes';
import { SEARCH_ATTRIBUTES } from '../contracts/run.js';
import { extractReason, promptly } from './temporal.js';

/** The services of a cluster each learn of a new attribute in their own time, so it must be seen twice, this far apart. */
const SETTLE_SECONDS = 5;
const LOOK_AGAIN_SECONDS = 60;

const WANTED = Object.entries(SEARCH_ATTRIBUTES).map(
  ([name, type]) => [name, encodeSearchAttributeIndexedValueType(type) as number] as const,
);

const getOperatorService = (temporal: Client) => (temporal.connection as Connection).operatorService;

/** The namespace's attributes with their types. Temporal Cloud, and a cluster that guards its operators' API, do not tell. */
async function fetchTypes(temporal: Client): Promise<Record<string, number> | undefined> {
  const { namespace } = temporal.options;
  const listed = promptly(temporal, () => getOperatorService(temporal).listSearchAttributes({ namespace }));
  return (await listed.catch(() => undefined))?.customAttributes;
}

/** Whether the server answers a query that names them all. One of another type would hold a run up for good. */
export async function hasSearchAttributes(temporal: Client): Promise<boolean> {
  const query = WANTED.map(([name]) => `${name} = 'none'`).join(' AND ');
  const [types, counted] = await Promise.all([
    fetchTypes(temporal),
    promptly(temporal, () => temporal.workflow.count(query)).catch(() => undefined),
  ]);
  return counted !== undefined && WANTED.every(([name, type]) => !types || types[name] === type);
}

async function register(temporal: Client): Promise<void> {
  const types = (await fetchTypes(temporal)) ?? {};
  const clash = WANTED.find(([name, type]) => name in types && types[name] !== type);
  if (clash) throw new Error(`${clash[0]} is there with another type`);
  const searchAttributes = Object.fromEntries(WANTED.filter(([name]) => !(name in types)));
  if (!Object.keys(searchAttributes).length) return;
  const { namespace } = temporal.options;
  await promptly(temporal, () => getOperatorService(temporal).addSearchAttributes({ namespace, searchAttributes }));
}

/** Registers the attributes if they are lacking and it may. Gives a function that says whether runs can set them yet. */
export async function ensureSearchAttributes(temporal: Client, log: Logger, stopped: AbortSignal) {
  let isSearchable = await hasSearchAttributes(temporal);

  function scheduleLook(seconds: number, wasSeen: boolean): void {
    setTimeout(async () => {
      const isSeen = !stopped.aborted && (await hasSearchAttributes(temporal));
      isSearchable = isSeen && wasSeen;
      if (isSearchable) log.info('Runs set the search attributes from now on');
      else if (!stopped.aborted)
        scheduleLook(isSeen ? SETTLE_SECONDS : Math.min(seconds * 2, LOOK_AGAIN_SECONDS), isSeen);
    }, seconds * 1000).unref();
  }

  if (!isSearchable) {
    await register(temporal).catch((error) => {
      const meta = { reason: extractReason(error), wanted: SEARCH_ATTRIBUTES };
      log.warn('The search attributes could not be registered. Runs go without them until they are', meta);
    });
    scheduleLook(1, false);
  }
  return () => isSearchable;
}
