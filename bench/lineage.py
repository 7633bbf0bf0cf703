"""lineage.py MANIFEST MODEL COLUMN: prints each model.column that is made from a column, by sqlglot.

It parses only the models downstream of MODEL, and those that they read, whose columns a * needs.
"""
import json
import sys
from graphlib import TopologicalSorter

from sqlglot import exp, parse_one
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope
from sqlglot.schema import MappingSchema

path, model, column = sys.argv[1:]
with open(path) as file:
    manifest = json.load(file)
models = {key: node for key, node in manifest["nodes"].items() if node["resource_type"] == "model"}


def reach(starts, edges):
    found = list(starts)
    for key in found:
        found.extend(other for other in edges[key] if other in models and other not in found)
    return found


downstream = reach([key for key, node in models.items() if node["name"] == model], manifest["child_map"])
needed = reach(downstream, manifest["parent_map"])
parents = {key: [other for other in manifest["parent_map"][key] if other in models] for key in needed}
schema = MappingSchema(dialect="duckdb")
affected = {f"{model}.{column}"}
for key in TopologicalSorter(parents).static_order():
    node = models[key]
    query = parse_one(node["compiled_code"], dialect="duckdb")
    query = qualify(query, schema=schema, dialect="duckdb", validate_qualify_columns=False)
    schema.add_table(node["relation_name"], {name: "unknown" for name in query.named_selects})
    if key not in downstream[1:]:
        continue
    scope = build_scope(query)
    for name in query.named_selects:
        tree = lineage(name, query, schema=schema, scope=scope, dialect="duckdb")
        leaves = [each for each in tree.walk() if not each.downstream]
        sources = {
            f"{leaf.source.name}.{exp.to_column(leaf.name).name}" for leaf in leaves if isinstance(leaf.source, exp.Table)
        }
        if sources & affected:
            affected.add(f"{node['name']}.{name}")
print(json.dumps(sorted(affected - {f"{model}.{column}"})))
