/** One project's relations by the names that `ref()` and `source()` use. */
import type { Definition } from '../../graph/extractor.js';
import { Dict, toName, type Value } from '../../jinja/values.js';
import { OTHER_COLUMNS } from '../../source/pieces.js';
import type { TableName } from '../../sql/syntax.js';
import { asDict, asList, asName, locateLiteral, wholeFile } from './files.js';
import { createNodes, listResources, type Node } from './nodes.js';
import { installs, type Project } from './projects.js';
import { type Purpose, type Rendering, renderNode, renderSetting } from './render.js';
import type { ProjectLookup, Target, TargetQuestion } from './world.js';

export interface Source {
  definition: Definition & { table: TableName };
  /** As it is written, for a project that installs this one to render with its own variables. */
  identifier: Value;
}

/** What a project's `vars` set for a package: those under the package's name win. */
export function findVariable({ settings }: Project, home: string, name: string): Value {
  const variables = asDict(settings.get('vars'));
  const scoped = asDict(variables.get(home));
  return (scoped.has(name) ? scoped : variables).get(name);
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

export class Catalog {
  readonly nodes: Node[];
  readonly sources = new Map<string, Source>();
  /** The projects of the repository that have this one as a package, and those that this one has. */
  installers: Catalog[] = [];
  private packages: Catalog[] = [];
  private siblings: Catalog[] = [];
  private stamp = '';
  private readonly nodesByName = new Map<string, Node[]>();
  private readonly sourcesByTable = new Map<string, Source[]>();
  private readonly targets = new Map<Node, Target>();

  constructor(readonly project: Project) {
    this.nodes = createNodes(project);
  }

  /** Needs the other projects, whose variables and models this one's may use. */
  link(all: Catalog[]): void {
    const { project } = this;
    this.siblings = all;
    this.installers = all.filter((other) => installs(other.project, project));
    this.packages = all.filter((other) => installs(project, other.project));
    const homes = [...project.packages.values(), ...this.installers.map((other) => other.project)];
    this.stamp = [project.adapter, ...homes.map(({ file }) => `${file.path} ${file.id}`)].join('\n');
    this.indexSources();
    this.indexNodes();
  }

  private indexSources(): void {
    const { project } = this;
    const world = this.createWorld();
    const render = (value: Value, mustBeCertain = true) => {
      const setting = renderSetting(value, world);
      return setting.certain || !mustBeCertain
        ? asName(setting.value)
            ?.trim()
            .replace(/^["`[]|["`\]]$/g, '')
        : undefined;
    };
    for (const { name: source, entry, file } of listResources(project, 'sources')) {
      const [database, schema] = [
        render(entry.get('database')),
        entry.has('schema') ? render(entry.get('schema')) : source,
      ];
      for (const table of asList(entry.get('tables')).map(asDict)) {
        const own = render(table.get('name'), false);
        if (!own) continue;
        const [name, identifier] = [`${source}.${own}`, table.get('identifier')];
        const definition: Source['definition'] = {
          id: `${project.id}:source:${name}`,
          kind: 'source',
          name,
          aliases: [own],
          table: { ...(database && { database }), ...(schema && { schema }), name: render(identifier, false) || own },
          project: project.id,
          place: locateLiteral(table.get('name')) ?? wholeFile(file),
        };
        this.sources.set(name, { definition, identifier });
        append(this.sourcesByTable, definition.table.name.toLowerCase(), { definition, identifier });
      }
    }
  }

  /** Of several files that give one name, dbt lets one be enabled. That one has the plain id. */
  private indexNodes(): void {
    const namesakes = new Map<string, Node[]>();
    for (const node of this.nodes) append(namesakes, node.id, node);
    const isEnabled = (node: Node) => {
      const value = this.peekConfig(node, 'enabled');
      return value !== false && asName(value)?.trim().toLowerCase() !== 'false';
    };
    for (const nodes of namesakes.values()) {
      const chosen = nodes.length > 1 ? (nodes.find(isEnabled) ?? nodes[0]) : nodes[0];
      for (const node of nodes) {
        if (node !== chosen) node.id += `@${node.place.path}`;
        else if (node.kind !== 'test' && node.kind !== 'analysis') append(this.nodesByName, node.name, node);
      }
    }
  }

  /** A setting of a node, without rendering more of it than its `config()`. */
  peekConfig(node: Node, name: string): Value {
    const mayBeSet = node.parse && new RegExp(`\\b${name}['"]?\\s*[=:]`).test(node.file?.text ?? '');
    return this.readConfig(node, name, mayBeSet ? this.render(node, 'config') : undefined);
  }

  readConfig(node: Node, name: string, rendering?: Rendering): Value {
    const written = node.config.get(name);
    return rendering?.config.get(name) ?? (written && renderSetting(written, this.createWorld()).value);
  }

  nameTable(node: Node, alias = this.peekConfig(node, 'alias')): string {
    return asName(alias)?.trim() || nameByDefault(node);
  }

  findNode(name: string, version?: string): Node | undefined {
    const nodes = this.nodesByName.get(name) ?? [];
    return version ? nodes.find((node) => node.version === version) : (nodes.find(({ latest }) => latest) ?? nodes[0]);
  }

  listVersions(name: string): { version: string; id: string }[] {
    return (this.nodesByName.get(name) ?? []).flatMap(({ version, id }) => (version ? [{ version, id }] : []));
  }

  /** The node that a `ref()` means, with the catalog that holds it. */
  resolveRef(name: string, home?: string, version?: string): [Catalog, Node] | undefined {
    const near = [this, ...this.packages];
    for (const catalog of home ? [...near, ...this.siblings].filter(({ project }) => project.name === home) : near) {
      const node = catalog.findNode(name, version);
      if (node) return [catalog, node];
    }
    return undefined;
  }

  resolveSource(source: string, table: string): Source | undefined {
    return [this, ...this.packages].map(({ sources }) => sources.get(`${source}.${table}`)).find(Boolean);
  }

  private locate(node: Node, withAlias: boolean): Target {
    if (!withAlias) return { id: node.id, table: { name: nameByDefault(node) } };
    const target = this.targets.get(node) ?? { id: node.id, table: { name: this.nameTable(node) } };
    this.targets.set(node, target);
    return target;
  }

  private findTarget(question: TargetQuestion, node: Node | undefined, withAlias: boolean): Target {
    const absent = (name: string, table: TableName) => ({
      id: `${this.project.id}:external:${name}`,
      table,
      absent: true,
    });
    const fromSource = ({ definition: { id, table } }: Source) => ({ id, table });
    switch (question[0]) {
      case 'this':
        return node ? this.locate(node, withAlias) : absent('this', { name: 'this' });
      case 'ref': {
        const [, name, home, version] = question;
        const [catalog, found] = this.resolveRef(name, home, version) ?? [];
        if (catalog && found) return catalog.locate(found, withAlias);
        const table = nameByDefault({ name, version });
        return absent(home ? `${home}.${table}` : table, { name: table });
      }
      case 'source': {
        const [, source, name] = question;
        const found = this.resolveSource(source, name);
        return found ? fromSource(found) : absent(`${source}.${name}`, { name });
      }
      case 'table': {
        const [, name, schema] = question;
        const sources = this.sourcesByTable.get(name.toLowerCase()) ?? [];
        const source = sources.find(({ definition: { table } }) => !schema || !table.schema || table.schema === schema);
        const built = schema ? undefined : this.findNode(name);
        if (source) return fromSource(source);
        if (built) return this.locate(built, withAlias);
        return schema ? absent(`${schema}.${name}`, { schema, name }) : absent(name, { name });
      }
    }
  }

  /** Without aliases, it asks for no other rendering, so that two models that name each other cannot loop. */
  createWorld(node?: Node, withAlias = false): ProjectLookup {
    const { project } = this;
    return {
      project,
      findTarget: (...question) => this.findTarget(question, node, withAlias),
      findMacro: (home, name) =>
        home
          ? project.packages.get(home)?.macros.get(name)
          : [...project.packages.values()].map(({ macros }) => macros.get(name)).find(Boolean),
      findVariable: (name, isFallback) =>
        [this, ...(isFallback ? [...this.installers, ...this.packages] : [])]
          .map((catalog) => findVariable(catalog.project, project.name, name))
          .find((value) => value !== undefined),
      findConfig: (name) => node?.config.get(name),
      findColumns: () => [OTHER_COLUMNS],
    };
  }

  render(node: Node, purpose: Purpose, findColumns?: (id: string) => string[]): Rendering {
    const world = this.createWorld(node, purpose !== 'config');
    return renderNode(node, findColumns ? { ...world, findColumns } : world, this.stamp, purpose);
  }

  /** Tells each source of the seeds that stand in for it, here or in a project that installs this one. */
  matchSeeds(): void {
    for (const catalog of [this, ...this.installers]) {
      const seeds = catalog.nodes.filter(({ kind }) => kind === 'seed');
      if (!seeds.length) continue;
      const byTable = new Map(seeds.map((seed) => [catalog.nameTable(seed).toLowerCase(), seed.id]));
      const own = this.createWorld();
      const theirs: ProjectLookup = {
        ...catalog.createWorld(),
        findVariable: (name) => findVariable(catalog.project, this.project.name, name) ?? own.findVariable(name, false),
      };
      // A variable that holds a source may be set to a `ref()` of the seed.
      const variables = asDict(this.project.settings.get('vars'));
      const names = [variables, asDict(variables.get(this.project.name))].flatMap((each) => each.items());
      const redirected = new Map(
        names.flatMap(([name, value]) => {
          if (catalog === this || value instanceof Dict) return [];
          const set = renderSetting(findVariable(catalog.project, this.project.name, toName(name)), theirs).target;
          return [[renderSetting(value, own).target?.id, set?.table.name]];
        }),
      );
      for (const { definition, identifier } of this.sources.values()) {
        const stated = redirected.get(definition.id) ?? asName(renderSetting(identifier, theirs).value);
        const seed = byTable.get((stated ?? definition.table.name).trim().toLowerCase());
        if (seed) definition.sameAs = [...(definition.sameAs ?? []), seed];
      }
    }
  }
}

const nameByDefault = ({ name, version }: { name: string; version?: string }) =>
  version ? `${name}_v${version.replaceAll('.', '_')}` : name;
