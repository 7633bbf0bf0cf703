import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { drafted } from '../activities/draft/drafting.js';
import { HOSTILE } from '../support/hostile.js';
import { scratch, writeFiles } from '../support/repos.js';

/** Words that are reserved in one of the languages or more, and names that lose their start in camel case. */
const NAMES = `_ _1st add alignas as assert async autoincrement become chan class constexpr default def del escape final
  fn from func goto group import in index int is lambda let match namespace native new none nothing null nullptr on order
  package pass range select self static strictfp table transaction type typeof union unsized void when yield`.split(
  /\s+/,
);

const FIELDS = [
  ...HOSTILE.map((text, index) => ({ name: `note_n${index}`, description: text })),
  ...HOSTILE.map((text, index) => ({ name: `value_n${index}`, sample: text, default: text })),
  ...NAMES.map((name) => ({ name })),
].map((field) => ({ type: 'string', nullable: true, sample: 'x', ...field }));

/** Each has a commented declaration and a value, and its command prints every value as `name hex`. */
const PROGRAMS = {
  'p.py': [
    'python3 -W error p.py',
    `class P:
    # Its code.
    ship_code: str

row = dict(
    id='1',
    ship_code='X',
)
for name, value in row.items():
    print(name, value.encode().hex())`,
  ],
  'p.mjs': [
    'node p.mjs',
    `const row = {
  id: '1',
  shipCode: 'X',
};
for (const [name, value] of Object.entries(row)) console.log(name, Buffer.from(value).toString('hex'));`,
  ],
  'p.go': [
    'gofmt p.go | diff p.go - >&2 && go run p.go',
    `package main

import (
	"fmt"
	"reflect"
)

type P struct {
	ID string
	// Its code.
	ShipCode string
}

func main() {
	p := P{
		ID:       "1",
		ShipCode: "X",
	}
	for i, row := 0, reflect.ValueOf(p); i < row.NumField(); i++ {
		fmt.Printf("%s %x\\n", row.Type().Field(i).Name, row.Field(i).String())
	}
}`,
  ],
  'p.rs': [
    'rustc --edition 2021 p.rs && ./p && rustdoc --test p.rs | grep -q "running 0 tests"',
    `#[derive(Debug)]
pub struct P {
    /// Its code.
    pub ship_code: String,
}

pub struct String(&'static str);

impl From<&'static str> for String {
    fn from(text: &'static str) -> Self {
        String(text)
    }
}

impl std::fmt::Debug for String {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.bytes().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

fn main() {
    let p = P {
        ship_code: "X".into(),
    };
    for line in format!("{p:#?}").lines() {
        println!("{}", line.trim().replace([':', ','], ""));
    }
}`,
  ],
  'P.java': [
    'javac -encoding UTF-8 -Xlint:dep-ann -Werror P.java && java P',
    `class P {
  /**
   * Its code.
   */
  String shipCode = "";

  public static void main(String[] arguments) throws Exception {
    for (var field : P.class.getDeclaredFields()) {
      System.out.println(field.getName() + " " + java.util.HexFormat.of().formatHex(((String) field.get(new P())).getBytes("UTF-8")));
    }
  }
}`,
  ],
  'p.cpp': [
    'g++ -std=c++14 -Wall -Werror p.cpp -o p && ./p',
    `#include <cstdio>
#include <string>

struct Block {
  std::string ship_code; /* Its code. */
  int id;
};

struct P {
  // Its code.
  std::string ship_code = "";
  int id;
};

void put(const char* name, const std::string& value) {
  std::printf("%s ", name);
  for (unsigned char byte : value) std::printf("%02x", byte);
  std::printf("\\n");
}

int main() {
  P p;
  put("ship_code", p.ship_code);
}`,
  ],
  'p.csv': [
    `python3 -c "
import csv
for name, value in next(csv.DictReader(open('p.csv', encoding='utf-8', newline=''))).items(): print(name, value.encode().hex())"`,
    'id,ship_code,last\n1,X,2',
  ],
};

describe('hostile names, descriptions and values', () => {
  it.each(Object.entries(PROGRAMS))(
    'leave %s valid, and each value is exact or left open',
    async (name, [command, text]) => {
      const path = `tests/${name}`;
      const draftOf = (fields) => drafted({ [path]: `${text}\n` }, { fields });
      const reasons = (await draftOf(FIELDS)).open.join('; ');
      const taken = FIELDS.filter((field) => !`; ${reasons}`.includes(`; ${field.name}: `));
      const { texts, open } = await draftOf(taken);
      expect(open).toEqual([]);
      const folder = scratch();
      writeFiles(folder, texts);
      const printed = execFileSync('sh', ['-c', command], { cwd: join(folder, 'tests'), encoding: 'utf8' });

      const rows = printed.split('\n').map((line) => line.split(' '));
      const values = new Map(rows.map(([key, hex = '']) => [key.replaceAll('_', '').toLowerCase(), hex]));
      const texted = taken.filter((field) => /_n\d/.test(field.name));
      for (const field of texted) {
        const value = Buffer.from(values.get(field.name.replace('_', '')), 'hex').toString();
        if (field.default) expect(value).toBe(field.default);
      }
      expect(texted.filter(({ description }) => description)).toHaveLength(HOSTILE.length);
      expect(texted.length).toBeGreaterThan(1.5 * HOSTILE.length);
    },
  );
});
