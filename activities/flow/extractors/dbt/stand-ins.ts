import { COMPUTED_VALUE } from '../../source/pieces.js';

/**
 * What dbt's own macros and those of common packages do to columns, by package and signature. Several names before
 * one list of parameters share a body. The SQL is for the parser and never runs: it leaves out date parts and formats,
 * which would pass for columns, and its functions need not exist. An aggregate stays an aggregate.
 */
type StandIns = Record<string, Record<string, string>>;

/** A value that is computed from those of these parameters that are given. */
const from = (...parameters: string[]) =>
  `${COMPUTED_VALUE}({{ [${parameters.join(', ')}] | reject('none') | select | join(', ') }})`;

const fromList = (parameter: string) => `${COMPUTED_VALUE}({{ ${parameter} | join(', ') }})`;

const spine = (name: string, ...bounds: string[]) => `select ${from(...bounds)} as ${name}`;

const DATE_DIMENSION = `date_day prior_date_day next_date_day prior_year_date_day prior_year_over_year_date_day
  day_of_week day_of_week_iso day_of_week_name day_of_week_name_short day_of_month day_of_year week_start_date
  week_end_date prior_year_week_start_date prior_year_week_end_date week_of_year iso_week_start_date iso_week_end_date
  prior_year_iso_week_start_date prior_year_iso_week_end_date iso_week_of_year iso_year_week prior_year_week_of_year
  prior_year_iso_week_of_year month_of_year month_name month_name_short month_start_date month_end_date
  prior_year_month_start_date prior_year_month_end_date quarter_of_year quarter_start_date quarter_end_date year_number
  year_start_date year_end_date`.split(/\s+/);

/** Macros that ask the warehouse, so that these serve better than the real ones even where those are installed. */
export const SHAPES: StandIns = {
  dbt_utils: {
    'date_spine(datepart, start_date, end_date)': spine('date_{{ datepart }}', 'start_date', 'end_date'),
    'generate_series(upper_bound)': 'select 1 as generated_number',
    'get_column_values(table, column)': "{{ return(run_query('select ' ~ column ~ ' from ' ~ table)) }}",
    'get_single_value get_query_results_as_dict(query)': '{{ return(run_query(query)) }}',
    'deduplicate(relation, partition_by, order_by)': `select * from {{ relation }}
      qualify row_number() over (partition by {{ partition_by }} order by {{ order_by }}) = 1`,
    '_is_relation _is_ephemeral log_info pretty_log_format pretty_time()': '',
  },
  fivetran_utils: {
    'union_data(table_identifier, database_variable, schema_variable, default_database, default_schema, default_variable)': `
      {%- set relation = var(default_variable, none) -%}
      select * from {{ relation or source(default_schema, table_identifier) }}`,
    'union_connections(connection_dictionary, single_source_name, single_table_name)':
      'select * from {{ source(single_source_name, single_table_name) }}',
  },
  dbt_date: {
    'get_base_dates(start_date, end_date, n_dateparts, datepart="day")': spine('date_{{ datepart }}'),
    'date_spine(datepart, start_date, end_date)': spine('date_{{ datepart }}', 'start_date', 'end_date'),
    'get_date_dimension()': `select ${DATE_DIMENSION.map((name) => `${COMPUTED_VALUE}() as ${name}`).join(', ')}`,
  },
};

export const FORMULAS: StandIns = {
  dbt: {
    'any_value(expression)': 'any_value({{ expression }})',
    'bool_or(expression)': 'max({{ expression }})',
    'listagg(measure, delimiter_text, order_by_clause)':
      "string_agg({{ measure }}, ','{{ ' ' ~ order_by_clause if order_by_clause }})",
    'array_append(array, new_element)': from('array', 'new_element'),
    'array_concat(array_1, array_2)': from('array_1', 'array_2'),
    'array_construct(inputs=[])': fromList('inputs'),
    'concat(fields)': fromList('fields'),
    'cast safe_cast(field, type)': 'cast({{ field }} as {{ type }})',
    'cast_bool_to_text hash(field)': from('field'),
    'current_timestamp current_timestamp_backcompat current_timestamp_in_utc current_timestamp_in_utc_backcompat snapshot_get_time()':
      'current_timestamp',
    'date(year, month, day)': from(),
    'date_trunc(datepart, date)': from('date'),
    'dateadd(datepart, interval, from_date_or_timestamp)': from('interval', 'from_date_or_timestamp'),
    'datediff(first_date, second_date, datepart)': from('first_date', 'second_date'),
    'last_day(date, datepart)': from('date'),
    'date_spine(datepart, start_date, end_date)': spine('date_{{ datepart }}', 'start_date', 'end_date'),
    'generate_series(upper_bound)': 'select 1 as generated_number',
    'equals(expr1, expr2)': '({{ expr1 }} = {{ expr2 }})',
    'escape_single_quotes(expression)': `{{ expression | replace("'", "''") }}`,
    'string_literal(value)': "'{{ value }}'",
    'except()': 'except',
    'intersect()': 'intersect',
    'length(expression)': from('expression'),
    'position(substring_text, string_text)': from('substring_text', 'string_text'),
    'replace(field, old_chars, new_chars)': from('field', 'old_chars', 'new_chars'),
    'right(string_text, length_expression)': from('string_text', 'length_expression'),
    'split_part(string_text, delimiter_text, part_number)': from('string_text', 'delimiter_text', 'part_number'),
    'local_md5()': 'md5',
    'set_sql_header()': '',
    'generate_schema_name generate_database_name()': '{{ return(target.schema) }}',
  },
  dbt_utils: {
    'generate_surrogate_key surrogate_key safe_add safe_subtract(field_list)': fromList(
      '([field_list] + varargs if field_list is string else field_list)',
    ),
    'safe_divide(numerator, denominator)': from('numerator', 'denominator'),
    'haversine_distance(lat1, lon1, lat2, lon2)': from('lat1', 'lon1', 'lat2', 'lon2'),
    'degrees_to_radians(degrees)': from('degrees'),
    'width_bucket(expr, min_value, max_value, num_buckets)': from('expr', 'min_value', 'max_value', 'num_buckets'),
    'get_url_host get_url_path get_url_parameter(field)': from('field'),
    'identifier(value)': '{{ adapter.quote(value) }}',
    'slugify(string)': `{%- set slug = modules.re.sub('[^a-z0-9_]+', '', modules.re.sub('[ -]+', '_', string | lower)) -%}
      {{ return(modules.re.sub('^([0-9])', '_\\\\1', slug)) }}`,
    'nullcheck(cols)': '{% for col in cols %}{{ col.name }}{{ ", " if not loop.last }}{% endfor %}',
    'nullcheck_table(relation)': 'select * from {{ relation }}',
    'pivot(column, values, alias=true, agg="sum", cmp="=", prefix="", suffix="", then_value=1, else_value=0, quote_identifiers=true)': `
      {%- for value in values %}
        {{ agg }}(case when {{ column }} {{ cmp }} '{{ dbt.escape_single_quotes(value) }}'
          then {{ then_value }} else {{ else_value }} end)
        {%- set name = prefix ~ value ~ suffix %}
        {% if alias %} as {{ adapter.quote(name) if quote_identifiers else dbt_utils.slugify(name) }} {% endif %}
        {{- ',' if not loop.last }}
      {%- endfor %}`,
  },
  fivetran_utils: {
    'add_pass_through_columns(base_columns, pass_through_var)': `
      {%- for column in pass_through_var or [] %}
        {%- do base_columns.append(column if column is mapping else {'name': column}) %}
      {%- endfor %}`,
    'fill_pass_through_columns(pass_through_variable)': `
      {%- for field in var(pass_through_variable, none) or [] %},
        {% if field.transform_sql %}{{ field.transform_sql }} as {% endif %}{{ field.alias or field.name or field }}
      {% endfor %}`,
    'persist_pass_through_columns(pass_through_variable, identifier=none, transform="", coalesce_with=none, except_variable=none, exclude_fields=[])': `
      {%- for field in var(pass_through_variable, none) or [] %}
        {%- set name = field.alias or field.name or field %}
        {%- if name not in exclude_fields %},
          {% set column = (identifier ~ '.' if identifier) ~ name %}
          {% if coalesce_with is not none %}{% set column = 'coalesce(' ~ column ~ ', ' ~ coalesce_with ~ ')' %}{% endif %}
          {% if transform or coalesce_with is not none %}{{ transform }}({{ column }}) as {{ name }}
          {% else %}{{ column }}{% endif %}
        {% endif %}
      {%- endfor %}`,
    'source_relation apply_source_relation()': ", '' as source_relation",
    'partition_by_source_relation(package_name, has_other_partitions="yes", alias=none)': `
      {%- if var(package_name ~ '_sources', []) | length > 1 %}
        {{ ',' if has_other_partitions == 'yes' else 'partition by' }} {{ alias ~ '.' if alias }}source_relation
      {% endif %}`,
    'enabled_vars(vars)':
      '{% for name in vars if not var(name, true) %}{{ return(false) }}{% endfor %}{{ return(true) }}',
    'enabled_vars_one_true(vars)':
      '{% for name in vars if var(name, false) %}{{ return(true) }}{% endfor %}{{ return(false) }}',
    'array_agg(field_to_agg)': 'array_agg({{ field_to_agg }})',
    'string_agg(field_to_agg, delimiter)': 'string_agg({{ field_to_agg }}, {{ delimiter }})',
    'max_bool(boolean_field)': 'max({{ boolean_field }})',
    'ceiling(num)': from('num'),
    'first_value(first_value_field, partition_field, order_by_field)':
      'first_value({{ first_value_field }}) over (partition by {{ partition_field }} order by {{ order_by_field }})',
    'percentile(percentile_field, partition_field)':
      'max({{ percentile_field }}) over (partition by {{ partition_field }})',
    'json_extract json_parse(string)': from('string'),
    'pivot_json_extract(string, list_of_properties)': `
      {%- for property in list_of_properties %}
        ${from('string')} as {{ (property.alias or property.name or property) | replace(' ', '_') | replace('.', '_') | lower }}
        {{- ',' if not loop.last }}
      {%- endfor %}`,
    'timestamp_add(datepart, interval, from_timestamp)': from('interval', 'from_timestamp'),
    'timestamp_diff(first_date, second_date)': from('first_date', 'second_date'),
    'fivetran_date_spine(datepart, start_date, end_date)': spine('date_{{ datepart }}', 'start_date', 'end_date'),
    'extract_url_parameter try_cast(field)': from('field'),
    'wrap_in_quotes(object_to_quote)': '{{ adapter.quote(object_to_quote) }}',
    'dummy_coalesce_value()': "''",
    'empty_variable_warning()': '',
    'seed_data_helper snowflake_seed_data(seed_name)': '{{ return(ref(seed_name)) }}',
  },
  dbt_date: {
    'now today last_week next_week last_month next_month last_month_name next_month_name last_month_number next_month_number date datetime()':
      from(),
    'n_weeks_ago n_weeks_away n_months_ago n_months_away(n)': from('n'),
    'n_days_ago n_days_away(n, date)': from('n', 'date'),
    'yesterday tomorrow week_start week_end week_of_year iso_week_start iso_week_end iso_week_of_year iso_year_week(date)':
      from('date'),
    'day_name month_name day_of_week day_of_month day_of_year(date)': from('date'),
    'date_part(datepart, date)': from('date'),
    'periods_since(date_col)': from('date_col'),
    'convert_timezone(column)': from('column'),
    'from_unixtimestamp(epochs)': from('epochs'),
    'to_unixtimestamp round_timestamp(timestamp)': from('timestamp'),
  },
  dbt_expectations: {
    'type_timestamp type_datetime()': '{{ dbt.type_timestamp() }}',
    'log_natural(x)': from('x'),
    'rand()': from(),
    'regexp_instr(source_value)': from('source_value'),
    'median percentile_cont(field)': 'max({{ field }})',
  },
  snowplow_utils: {
    'type_max_string type_string()': '{{ dbt.type_string() }}',
    'current_timestamp_in_utc()': 'current_timestamp',
    'set_query_tag()': '',
    'snowplow_is_incremental()': '{{ return(is_incremental()) }}',
    'is_run_with_new_events app_id_filter()': 'true',
    'timestamp_add(datepart, interval, tstamp)': from('interval', 'tstamp'),
    'timestamp_diff(first_tstamp, second_tstamp)': from('first_tstamp', 'second_tstamp'),
    'to_unixtstamp(tstamp)': from('tstamp'),
    'cast_to_tstamp()': from(),
    'get_string_agg(base_query_column, column_prefix)': "string_agg({{ column_prefix }}.{{ base_query_column }}, ',')",
    'get_value_by_target_type(bigquery_val, snowflake_val, redshift_val, postgres_val, databricks_val)':
      "{{ return({'bigquery': bigquery_val, 'snowflake': snowflake_val, 'redshift': redshift_val, 'postgres': postgres_val}.get(target.type, databricks_val)) }}",
    'get_value_by_target(dev_value, default_value)': '{{ return(default_value) }}',
  },
};
