/** All that a rendering may ask about the project around it. What it asked decides when it must be done again. */

import type { Macro } from '../../jinja/syntax.js';
import type { Value } from '../../jinja/values.js';
import type { TextFile } from '../../source/place.js';
import type { TableName } from '../../sql/syntax.js';
import type { Project } from './projects.js';

/** A relation that a template refers to. */
export interface Target {
  id: string;
  table: TableName;
  /** Nothing in the repository defines it. */
  absent?: boolean;
}

export type TargetQuestion =
  | [kind: 'ref', name: string, project?: string, version?: string]
  | [kind: 'source', source: string, table: string]
  | [kind: 'table', name: string, schema?: string]
  | [kind: 'this'];

export interface ProjectLookup {
  project: Project;
  findTarget(...question: TargetQuestion): Target;
  /** Nothing for `home` means any package that the project has. */
  findMacro(home: string, name: string): { macro: Macro; file: TextFile } | undefined;
  /** What the project sets a variable to. `isFallback` also takes the word of a project that installs it. */
  findVariable(name: string, isFallback: boolean): Value;
  /** A setting of the node from YAML. */
  findConfig(name: string): Value;
  findColumns(id: string): string[];
}
