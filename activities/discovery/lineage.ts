import type { FileRef } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import type { Model } from '../syntax/models.js';
import { refOf, type Sources, sourcesOf } from '../syntax/sources.js';
import { bestFit, byFit, type Entity, entityOf, nameKey } from './entity.js';
import { type Graph, graphOf } from './graph.js';

/** A table or model, and how far it lies from the entity: below zero upstream, above zero downstream. */
export interface LineageNode {
  name: string;
  distance: number;
  /** The stage before it on the way out from the entity. */
  via?: string;
  /** None for a table that is only read here. */
  models: Model[];
}

/** Which edges a walk takes. */
export interface Steps {
  /** The tables to go up to. */
  up(model: Model): string[];
  /** Whether to look at the readers of a stage. */
  goesOn(stage: LineageNode, stages: Map<string, LineageNode>): boolean;
  /** Whether to go down from a stage to one of its readers. */
  down(reader: Model, stage: LineageNode): boolean;
}

const EVERY_STEP: Steps = { up: (model) => model.reads, goesOn: () => true, down: () => true };

/** The stages that `steps` leads to from `starts`, by the key of their names. Each round costs one search. */
export async function walk(graph: Graph, starts: string[], steps = EVERY_STEP, rounds = 30) {
  const stages = new Map<string, LineageNode>();
  const enter = async (names: string[], distance: number, via?: string) => {
    await graph.open(names);
    for (const name of names.filter((candidate) => !stages.has(nameKey(candidate)))) {
      stages.set(nameKey(name), { name, distance, via, models: graph.defining(name) });
    }
  };
  await enter(starts, 0);
  // A map's iterator also visits what is added on the way.
  for (const stage of stages.values()) await enter(stage.models.flatMap(steps.up), stage.distance - 1, stage.name);

  const goesOn = (stage: LineageNode) => stage.distance >= 0 && steps.goesOn(stage, stages);
  const descend = async () => {
    for (const stage of stages.values()) {
      const readers = goesOn(stage) ? graph.reading(stage.name).filter((reader) => steps.down(reader, stage)) : [];
      const names = readers.map(({ name }) => name);
      await enter(names, stage.distance + 1, stage.name);
    }
  };
  await descend();
  for (let round = 0, size = 0; round < rounds && stages.size > size; round++) {
    size = stages.size;
    await graph.load([...stages.values()].filter(goesOn).map(({ name }) => name));
    await descend();
  }
  return stages;
}

/** Of the models known so far, those that the request spells out or else that stand best for the entity. */
export function modelsFor(graph: Graph, entity: Entity): string[] {
  const all = [...graph.filed, ...graph.models.flatMap(({ name, reads }) => [name, ...reads])];
  const names = [...new Set(all)].filter(entity.mayOccurIn);
  const spelt = names.filter((name) => entity.names.some((own) => nameKey(own) === nameKey(name)));
  const best = bestFit(names.map(entity.fit));
  const fitting = best.share < 1 ? [] : names.filter((name) => byFit(entity.fit(name), best) === 0);
  return spelt.length >= entity.names.length ? spelt : fitting;
}

/** The entity's own tables and models, and every stage before and after them. */
async function stagesAround(sources: Sources, entity: Entity): Promise<LineageNode[]> {
  const graph = graphOf(sources);
  await graph.load(entity.needles);
  const starts = modelsFor(graph, entity);
  let stages = await walk(graph, starts);
  // A table that is made in a file of another name is found only by a search, and may read further ones.
  for (let known = 0; graph.models.length > known; ) {
    known = graph.models.length;
    await graph.load([...stages.values()].filter(({ models }) => !models.length).map(({ name }) => name));
    stages = await walk(graph, starts);
  }
  return [...stages.values()];
}

type Neighbour = FileRef & { name: string };

/** The models that feed an entity and those that it feeds, nearest first. A table made elsewhere has its reader's file. */
export async function lineageOf(
  trees: Tree[],
  entity: string,
): Promise<{ upstream: Neighbour[]; downstream: Neighbour[] }> {
  const stages = await stagesAround(await sourcesOf(trees), entityOf([entity]));
  const side = (sign: number) =>
    stages
      .filter(({ distance }) => Math.sign(distance) === sign)
      .sort((a, b) => Math.abs(a.distance) - Math.abs(b.distance))
      .flatMap(({ name, via, models }) => {
        const model = models[0] ?? stages.find((stage) => stage.name === via)?.models[0];
        return model ? [{ name, ...refOf(model.source) }] : [];
      });
  return { upstream: side(-1), downstream: side(1) };
}
