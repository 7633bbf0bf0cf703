import { describe, expect, it } from 'vitest';
import { parseTemplate } from '../../../../activities/flow/jinja/parse.js';
import { unknown } from '../../../../activities/flow/jinja/values.js';
import { renderVariants } from '../../../../activities/flow/jinja/variants.js';
import { makePlace, type Span } from '../../../../activities/flow/source/place.js';

const file = { repo: 'shop', path: 'query.sql' };

/** Names that start with `run_` are known only to the run. */
function render(source: string) {
  const rendered = renderVariants(
    parseTemplate(source, file),
    makePlace(file, 0, source.length),
    (interpreter) => (name) => (name.startsWith('run_') ? unknown(interpreter, `${name} is not known`) : undefined),
  );
  const show = (span?: Span) => span && source.slice(span.start, span.end);
  const [first] = rendered.variants;
  return {
    texts: rendered.variants.map(({ text }) => text),
    causes: rendered.unknowns.map(({ cause }) => cause),
    tags: rendered.unknowns.map(({ place }) => show(place)),
    switchedOff: rendered.switchedOff.map(show),
    pieces: (first?.pieces ?? []).map(({ at, kind, place, element, tag }, index) => ({
      text: first?.text.slice(at, first.pieces[index + 1]?.at),
      kind,
      written: show(place),
      element: show(element),
      tag: show(tag),
    })),
  };
}

describe('a template', () => {
  it.each([
    ['a  {%- if true -%}  b  {%- endif %} {#- gone -#} c', 'abc'],
    ['{% raw %}{{ kept }}{% endraw %}', '{{ kept }}'],
    ["{{ {'a': {'b': '}}'}}['a'].b }}", '}}'],
    ["{{ '\\d+\\n' ~ 'a' 'b' }}", '\\d+\nab'],
    ['{{ 1 + 2 * 3 ** 2 // 4 }} {{ -7 % 3 }} {{ 1 < 2 < 2 }} {{ 2 not in [1] }}', '5 2 False True'],
    ["{{ 'a' if false }}|{{ none }}|{{ missing }}|{{ missing | default('d') }}", '|None||d'],
    ["{{ ('a', 1) }} {{ ['a', true] }} {{ {'k': none} | tojson }}", `('a', 1) ['a', True] {"k": null}`],
    ["{% for c in 'abc' if c != 'b' %}{{ loop.index }}{{ c }}{{ ',' if not loop.last }}{% endfor %}", '1a,2c'],
    ['{% for c in [] %}x{% else %}empty{% endfor %}', 'empty'],
    [
      '{% for n in range(9) %}{% if n is odd %}{% continue %}{% elif n > 4 %}{% break %}{% endif %}{{ n }}{% endfor %}',
      '024',
    ],
    ['{% set n = 1 %}{% for i in [2] %}{% set n = i %}{% endfor %}{{ n }}', '1'],
    ['{% set ns = namespace(n=1) %}{% for i in [2, 3] %}{% set ns.n = ns.n + i %}{% endfor %}{{ ns.n }}', '6'],
    [
      '{% set l = [1] %}{% do l.append(2) %}{% do l.extend([3, 4]) %}{% do l.remove(1) %}{{ l.pop() }}{{ l }}',
      '4[2, 3]',
    ],
    [
      "{% set d = {'a': 1} %}{% do d.update({'b': 2}, c=3) %}{% for k, v in d.items() %}{{ k }}{{ v }}{% endfor %}",
      'a1b2c3',
    ],
    [
      '{% macro m(a, b=a) %}{{ a }}{{ b }}{{ varargs }}{{ kwargs.z }}{% endmacro %}{{ m(1) }} {{ m(*[1, 2, 3], **{"z": 4}) }}',
      '11() 12(3,)4',
    ],
    ['{% macro m() %}<{{ caller(1) }}>{% endmacro %}{% call(n) m() %}n={{ n }}{% endcall %}', '<n=1>'],
    [
      '{% set s | upper %}a{{ 1 }}{% endset %}{{ s }}{% filter trim %} b {% endfilter %}{% with n = 2 %}{{ n }}{% endwith %}',
      'A1b2',
    ],
    [
      "{{ 'a_b_c'.split('_')[1:] | join('-') }} {{ 'a_b_c'.rsplit('_', 1)[0] }} {{ 'abc'[::-1] }} {{ 'abc'[-1] }}",
      'b-c a_b cba c',
    ],
    ["{{ '{}.{name}'.format('a', name='b') }} {{ '%s-%02d' % ('c', 4) }} {{ '%s!' | format('d') }}", 'a.b c-04 d!'],
    [
      "{{ [{'n': 'b', 'on': true}, {'n': 'A', 'on': true}, {'n': 'c'}] | selectattr('on') | map(attribute='n') | sort | map('lower') | join }}",
      'ab',
    ],
    ["{{ ['a', 'A', 'b'] | unique | reject('in', ['b']) | list }} {{ '3' | int + [1, 2] | sum }}", "['a'] 6"],
  ])('renders %s as Jinja does', (source, text) => {
    expect(render(source)).toMatchObject({ texts: [text], causes: [] });
  });

  it('takes a value from a macro that returns one', () => {
    const source =
      '{% macro m() %}lost{% for n in [1] %}{{ return([n, 2]) }}{% endfor %}{% endmacro %}{{ m() | last }}';
    expect(render(source).texts).toEqual(['2']);
  });

  it('finds nothing of JavaScript on its values', () => {
    const source = "[{{ ''.constructor }}{{ [].__proto__ }}{{ {}['toString'] }}{{ range.call }}{{ globalThis }}]";
    expect(render(source).texts).toEqual(['[]']);
  });

  it.each([
    ['{% if a %}', '{% endif %} is expected'],
    ['{{ a', 'a tag is not closed'],
    ['{{ a b }}', '}} is expected'],
    ['{% include "x" %}', 'a tag that Jinja or dbt knows is expected'],
  ])('refuses %s', (source, message) => {
    expect(() => parseTemplate(source)).toThrow(message);
  });
});

describe('the map back to the source', () => {
  it('follows text through a set block, a macro and a trim', () => {
    const { pieces } = render(
      '{% macro m(x) %}{{ x | trim }}{% endmacro %}{% set s %}\r\n a, b {% endset %}select {{ m(s) }}',
    );
    expect(pieces).toEqual([
      { text: 'select ', kind: 'text', written: 'select ' },
      { text: 'a, b', kind: 'text', written: 'a, b', tag: '{{ m(s) }}' },
    ]);
  });

  it('gives a literal its content and the innermost element that holds it', () => {
    const { pieces } = render(
      `{% for c in [{"name": "a", "more": ['b']}] %}{{ c.name | upper }}{{ c.more | join }}{% endfor %}`,
    );
    expect(pieces).toMatchObject([
      { text: 'A', kind: 'literal', written: 'a', element: `{"name": "a", "more": ['b']}` },
      { text: 'b', kind: 'literal', written: 'b', element: "'b'" },
    ]);
  });

  it('puts a number, and a fragment of a literal, at the tag', () => {
    expect(render("{{ 1 + 1 }}{{ 'ab'[1:] }}").pieces).toMatchObject([
      { text: '2', kind: 'computed', written: '{{ 1 + 1 }}' },
      { text: 'b', kind: 'computed', written: "{{ 'ab'[1:] }}" },
    ]);
  });
});

describe('what only the run knows', () => {
  it('takes every side of a branch, the false one first', () => {
    const source = "{% if run_a == 'x' %}x{% elif run_b and run_c %}y{% else %}z{% endif %}";
    expect(render(source)).toMatchObject({ texts: ['z', 'x', 'y'], causes: [], switchedOff: [] });
  });

  it('answers one question the same way throughout', () => {
    expect(render('{% if run_a %}({% endif %}a{% if run_a %}){% endif %}').texts).toEqual(['a', '(a)']);
  });

  it('lists the branches that no variant takes', () => {
    expect(render('a{% if false %}, b{% endif %}{% for c in [] %}, c{% endfor %}').switchedOff).toEqual([', b', ', c']);
  });

  it('says so when there are more branches than it follows', () => {
    const { causes } = render('{% for n in range(99) %}{% if run_a == n %}{{ n }}{% endif %}{% endfor %}');
    expect(causes).toEqual(['the template has too many branches that depend on the run']);
  });

  it('keeps the columns that go into a missing macro', () => {
    const tag = "{{ acme.mask('o.email', 'two words', ['lower(a)', 3]) }}";
    expect(render(`select ${tag} as e`)).toMatchObject({
      texts: ['select __unknown__(o.email, lower(a)) as e'],
      causes: ['the macro acme.mask is not installed'],
      tags: [tag],
    });
  });

  it('reports a missing macro that may have changed a list', () => {
    const { causes } = render("{% set l = ['a'] %}{% do acme.add(l) %}select {{ l | join }}");
    expect(causes).toEqual(['the macro acme.add is not installed']);
  });

  it('reports a name that it cannot spell, but not a datum in a string or a comment', () => {
    expect(
      render("select '{{ run_a }}' /* {{ run_b }} */{% for c in run_c %}, 1 as is_{{ c }}{% endfor %}"),
    ).toMatchObject({
      texts: ["select 'run_value' /* run_value */, 1 as is___unknown__"],
      causes: ['run_c is not known'],
    });
  });
});

describe('a template without end', () => {
  it.each([
    ['{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}', 'too many steps'],
    ['{{ range(10 ** 12) }}', 'too many steps'],
    ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', 'too deeply'],
    ["{% set n = namespace(s='ab') %}{% for _ in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}", 'too '],
    ['{% set l = [1] %}{% for _ in range(99) %}{% do l.extend(l) %}{% endfor %}', 'too many steps'],
    ['{% set l = [] %}{% do l.append(l) %}{{ l }}', 'too deeply'],
    ["{{ 'a'.zfill(10 ** 10) }}", 'too long a text'],
  ])('is unknown: %s', (source, cause) => {
    expect(render(source)).toMatchObject({ texts: [], causes: [expect.stringContaining(cause)] });
  });
});
