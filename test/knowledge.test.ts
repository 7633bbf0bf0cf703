import { describe, expect, it } from 'vitest';
import { scoreMatch } from '../activities/owners/patterns.js';
import { readKnowledge } from '../activities/workspace/pages.js';

const pages = await readKnowledge(undefined);
const sources = pages.filter(({ name }) => name.startsWith('sources/'));
const matching = (among, path, text) =>
  among.filter(({ patterns }) => scoreMatch(patterns, { path, text }) > 0).map(({ name }) => name);

/** For each page that has patterns, a file that calls for it. */
const SAMPLES = {
  'sources/kafka': ['send.py', 'from confluent_kafka import Producer\nproducer.produce("orders", value=body)'],
  'sources/postgresql': ['store.go', 'import "github.com/jackc/pgx/v5/pgxpool"\nrows, err := pool.Query(ctx, query)'],
  'sources/mysql': [
    'store.js',
    "const mysql = require('mysql2');\ndb.query('INSERT INTO t SET ? ON DUPLICATE KEY UPDATE a = 1');",
  ],
  'sources/debezium': [
    'connector.json',
    '{"connector.class": "io.debezium.connector.mysql.MySqlConnector", "table.include.list": "shop.orders"}',
  ],
  'sources/rest': ['pull.py', 'response = requests.get(url, params=params)\nreturn response.json()["orders"]'],
  'sources/grpc': ['server.go', 'import "google.golang.org/grpc"\ntype server struct{ pb.UnimplementedOrdersServer }'],
  'sources/object-storage': ['export.py', 's3 = boto3.client("s3")\ns3.put_object(Bucket=bucket, Key=key, Body=body)'],
  'sources/logs': ['pipeline.conf', 'filter {\n  grok { match => { "message" => "%{IP:client} %{INT:status}" } }\n}'],
  'sources/client-sdk': [
    'cart.ts',
    "import { Analytics } from '@segment/analytics-next';\nanalytics.track('Order Completed', {});",
  ],
  'sources/warehouse-tables': ['stg_orders.sql', "select id from {{ source('shop', 'orders') }}"],
  'schemas/protobuf': ['shop/v1/order.proto', ''],
  'schemas/avro': ['order.avsc', ''],
  'schemas/thrift': ['idl/order.thrift', ''],
  'schemas/json-schema': ['order.json', '{"$schema": "http://json-schema.org/draft-07/schema#"}'],
  'schemas/config-registries': ['config/orders.py', 'FIELDS = [\n    Field("channel", STRING),\n]'],
  'storage/dbt': ['marts/orders.yml', 'version: 2\nmodels:\n  - name: orders'],
  'storage/bigquery': ['orders.json', '[{"name": "id", "type": "STRING", "mode": "NULLABLE"}]'],
  'storage/snowflake': ['load.sql', 'copy into orders from (select $1:id::string from @landing)'],
  'storage/clickhouse': ['orders.sql', 'CREATE TABLE orders (id UInt64) ENGINE = ReplacingMergeTree ORDER BY id'],
  'storage/spark': ['job.py', 'from pyspark.sql import functions as F'],
  'storage/sql': ['store.py', 'db.execute("INSERT INTO orders (id) VALUES (?)", [id])'],
  'storage/migration-tools': ['db/0007_channel.up.sql', ''],
  'practices/privacy': ['users.yml', 'meta:\n  contains_pii: true'],
  'practices/backfills': ['jobs/backfill_channel.py', ''],
  'practices/monitoring': ['alerts.yml', 'rules:\n  - alert: OrdersStale'],
};

it('has at least 25 pages, ten of them data sources', () => {
  expect(pages.length).toBeGreaterThanOrEqual(25);
  expect(sources).toHaveLength(10);
});

it('gives no alias to two pages', () => {
  const aliases = pages.flatMap((page) => page.aliases);
  expect(aliases).toEqual([...new Set(aliases)]);
});

it('has a sample for every page with patterns', () => {
  const withPatterns = pages.filter(({ patterns }) => patterns.paths.length + patterns.content.length);
  expect(withPatterns.map(({ name }) => name).sort()).toEqual(Object.keys(SAMPLES).sort());
});

it.each(pages)('$name has conventions, traps and a worked example, on one page', ({ body }) => {
  expect(body.match(/^## .*/gm)).toEqual(['## Conventions', '## Traps', '## Example']);
  expect(body.split('## Example')[1]).toContain('```');
  expect(body.split(/\s+/).length).toBeGreaterThan(300);
  expect(body.split(/\s+/).length).toBeLessThan(600);
});

describe('patterns', () => {
  it.each(Object.entries(SAMPLES))('of %s match its sample, and no rival does', (name, [path, text]) => {
    expect(matching(pages, path, text)).toContain(name);
    if (name.startsWith('sources/')) expect(matching(sources, path, text)).toEqual([name]);
  });

  it.each([
    ['order.py', 'import logging\n# Sent to Kafka, then kept in Postgres.\nlog.info("saved %s", order.id)'],
    ['models/order.ts', 'export const total = (order) => order.items.map((item) => item.price);'],
    ['README.md', 'Events flow from the REST API through gRPC and Spark to Snowflake.'],
  ])('leave %s alone, which only mentions systems', (path, text) => {
    expect(matching(pages, path, text)).toEqual([]);
  });
});
