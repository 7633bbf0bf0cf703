"""Builds dbt projects in DuckDB, in one process. Each line of input is an order in JSON, and gets a line in answer."""

import json
import os
import sys
from collections import Counter

import duckdb
from dbt.cli.main import dbtRunner

FLAGS = "--log-level none --log-level-file none --no-write-json --no-send-anonymous-usage-stats --no-version-check"
PROFILE = {"shop": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "shop.duckdb", "threads": 1}}}}


def dbt(command, manifest=None):
    return dbtRunner(manifest=manifest).invoke(f"{command} --project-dir project --profiles-dir . {FLAGS}".split())


def load(db, sources):
    for schema, table, kind in db.sql("select table_schema, table_name, table_type from information_schema.tables").fetchall():
        db.execute(f"drop {'view' if kind == 'VIEW' else 'table'} {schema}.{table}")
    db.execute("create schema if not exists raw")
    for source in sources:
        lists = ", ".join(f"unnest(?::{column['type']}[]) as {column['name']}" for column in source["columns"])
        db.execute(f"create table raw.{source['name']} as select {lists}", [column["values"] for column in source["columns"]])


def read(db, relation):
    cursor = db.execute(f"select * from {relation}")
    names, rows = [column[0] for column in cursor.description], cursor.fetchall()
    plain = lambda value: value if value is None or isinstance(value, str) else float(value)
    return {name: [plain(row[at]) for row in rows] for at, name in enumerate(names)}


def build(db, sources):
    """Builds and tests from nothing, and then runs the incremental models again. Gives each run's compiled nodes too."""
    load(db, sources)
    parsed = dbt("parse")
    if not parsed.success:
        return {"errors": {"dbt_project.yml": str(parsed.exception)}, "models": {}}, []
    manifest, errors, compiled = parsed.result, {}, []
    models = [node for node in manifest.nodes.values() if node.resource_type == "model"]
    again = [node.name for node in models if node.config.materialized == "incremental"]
    for command in ["build", *([f"run --select {' '.join(again)}"] if again else [])]:
        outcome = dbt(command, manifest)
        if outcome.exception:
            raise outcome.exception
        errors = {each.node.original_file_path: each.message for each in outcome.result if each.status in ("error", "fail")}
        compiled.append([(each.node, each.node.compiled_code) for each in outcome.result if each.status != "skipped"])
        if errors:
            break
    built = {name for (name,) in db.sql("show tables").fetchall()}
    described = {
        node.original_file_path: {
            "name": node.name,
            "parents": [manifest.nodes[parent].original_file_path for parent in node.depends_on.nodes if parent in manifest.nodes],
            "described": list(node.columns),
            "columns": read(db, node.relation_name) if node.alias in built else None,
        }
        for node in models
    }
    return {"errors": errors, "models": described}, compiled


def probe(sources, compiled, table, column):
    """Runs the SQL that dbt compiled on changed data, to see what depends on one column of a source."""
    db = duckdb.connect(config={"threads": 1})
    db.execute("attach ':memory:' as shop; use shop")
    models = [(node, sql) for node, sql in compiled[0] if node.resource_type == "model"]

    def replay(value):
        load(db, sources)
        db.execute(f"update raw.{table} set {column} = {value}")
        for node, sql in models:
            db.execute(f"create table {node.relation_name} as {sql}")
        return {node.original_file_path: read(db, node.relation_name) for node, _ in models}

    def changed(after):
        return {path: [name for name in columns if Counter(columns[name]) != Counter(after[path][name])] for path, columns in base.items()}

    # The nudge changes every value, and too little for a filter or an order to notice.
    is_text = isinstance(next(v for s in sources if s["name"] == table for c in s["columns"] if c["name"] == column for v in c["values"] if v), str)
    base, emptied = replay(column), replay("null")
    nudged = replay(f"{column} || '~'" if is_text else f"{column} + 0.001")
    values = set(read(db, f"raw.{table}")[column]) - {None}
    made = changed(nudged)

    naming = set()
    for node, _ in models:
        for name in made[node.original_file_path]:
            db.execute(f'alter table {node.relation_name} rename "{name}" to hidden')
            for reader, sql in (each for run in compiled for each in run if node.relation_name in (each[1] or "")):
                try:
                    db.execute(f"describe {sql}")
                except duckdb.BinderException:
                    naming.add(reader.original_file_path)
            db.execute(f'alter table {node.relation_name} rename hidden to "{name}"')

    # A list that the warehouse gives would be shorter without the column, so only the data can show that it is needed.
    affected = changed(emptied)
    listing = {node.original_file_path for node, _ in models if "macro.shop.all_columns" in node.depends_on.macros}
    naming -= {path for path in listing if not affected[path]}

    def holding(test):
        return {path: [name for name in names if test(set(nudged[path][name]) - {None})] for path, names in made.items()}

    return {
        "made": made,
        "copies": holding(lambda held: held & values),
        "pureCopies": holding(lambda held: held and held <= values),
        "affected": affected,
        "naming": sorted(naming),
    }


def main():
    os.chdir(sys.argv[1])
    with open("profiles.yml", "w") as file:
        json.dump(PROFILE, file)
    db = duckdb.connect("shop.duckdb")
    for line in sys.stdin:
        order = json.loads(line)
        answer, compiled = build(db, order["sources"])
        if not answer["errors"]:
            answer["truths"] = {column: probe(order["sources"], compiled, order["sources"][0]["name"], column) for column in order["probes"]}
        print(json.dumps(answer), flush=True)


main()
