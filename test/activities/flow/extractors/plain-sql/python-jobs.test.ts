import { describe, expect, it } from 'vitest';
import { expectDraft, listImpact } from '../../../../support/flow.js';

const TABLE = 'create table post.parcels (id int, ship_code text, day date);';
const impact = async (job: string) => (await listImpact({ 'parcels.sql': TABLE, 'job.py': job })).slice(1);

describe('the SQL in a job', () => {
  it.each([
    'spark.sql(f"select ship_code from {db}.parcels where day = \'{day}\' and id > {n}")',
    'TABLE = "post.parcels"; spark.sql(f"select ship_code from {TABLE}")',
    'TABLE = "parcels"; spark.sql("select ship_code from post." + TABLE)',
    'Task(sql="select ship_code from post.parcels where day = \'{{ds}}\' and id > {{params.n}}")',
    'Task(sql="select ship_code from {{ params.schema }}.parcels limit {{ params.n }}")',
    'Task(sql="select ship_code from {{ params.table }}", params={"table": "post.parcels"}); Task(params={"table": "vans"})',
    'Task(sql=f"select ship_code from {db}.parcels where id > {{{{ params.n }}}}")',
    'Task(sql="{% set n = 1 %} select ship_code from post.parcels where id > {{ n }}")',
    'Task(sql="select {% if params.full %} ship_code {% else %} id {% endif %} from post.parcels")',
    'Task(sql="create table post.labels_{{ ds_nodash }} as select ship_code from post.parcels")',
    'Task(sql="truncate table {{ params.to }}; insert into {{ params.to }} (ship_code) select ship_code from post.parcels")',
  ])('is a reader in %s', async (job) => {
    expect(await impact(job)).toEqual(['job.py.ship_code copies job.py:1 BREAKS']);
  });

  it.each([
    'spark.sql("select ship_code as code from post.parcels").createOrReplaceTempView("labels")',
    'frame = spark.sql("select ship_code as code from post.parcels"); frame.write.mode("overwrite").saveAsTable("labels")',
    'spark.sql("cache table labels as select ship_code as code from post.parcels")',
  ])('is followed past %s', async (job) => {
    expect(await impact(`${job}\nspark.sql("select upper(code) as shown from labels")`)).toEqual([
      'labels.code copies job.py:1 BREAKS',
      'job.py.shown computes job.py:2 BREAKS',
    ]);
  });

  it.each([
    'spark.sql("select ship_code from post.parcels").drop("ship_code").write.saveAsTable("labels")',
    'frame = spark.sql("select ship_code from post.parcels"); frame.write.saveAsTable("labels"); send(frame)',
  ])('gives its rows to the program in %s', async (job) => {
    expect(await impact(job)).toEqual(['job.py.ship_code copies job.py:1 BREAKS']);
  });

  it('takes no table from a name that is bound twice', async () => {
    expect(await impact('T = "post.parcels"\ndef run(T):\n    spark.sql(f"select ship_code from {T}")')).toEqual([]);
  });
});

it("carries a new field through an operator's templated SQL, and through a saved query", async () => {
  await expectDraft({
    'parcels.sql': 'create table post.parcels (id int, ship_code text«, gift_note text», day date);',
    'dag.py': `load = Task(sql="""
insert into {{ params.schema }}.labels (id, ship_code«, gift_note»)
select id, ship_code«, gift_note» from post.parcels
{% if not params.full %} where day = '{{ ds }}' {% endif %}
""")`,
    'job.py': 'spark.sql("select id, ship_code«, gift_note» from post.parcels").write.saveAsTable("post.copies")',
  });
});
