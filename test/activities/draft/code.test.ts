import { describe, expect, it } from 'vitest';
import { drafted, expectDraft, expectLeft } from './drafting.js';

const int = { field: { type: 'int64', sample: 7 } };

describe('the draft in code', () => {
  it.each([
    [
      'a registry call',
      'r.py',
      'F = [\n    Field("id", INT64, "The id"),\n    Field("ship_code", STRING, "text"),«\n    Field("gift_note", INT64, "A note."),»\n]\n',
      int,
    ],
    [
      'keywords that the neighbours show',
      'r.py',
      'F = [\n    Field("a", "bool", nullable=True),\n    Field("ship_code", "string"),«\n    Field("gift_note", "int64", nullable=True),»\n]\n',
      int,
    ],
    [
      'an ORM column, less its constraints',
      'r.py',
      'class P(Base):\n    id = Column(BigInteger, primary_key=True)\n    ship_code = Column(String, unique=True, nullable=False)«\n    gift_note = Column(BigInteger, nullable=True)»\n',
      int,
    ],
    [
      'a model field',
      'r.py',
      'class P(Model):\n    n = models.BigIntegerField()\n    ship_code = models.TextField(null=True)«\n    gift_note = models.BigIntegerField(null=True)»\n',
      int,
    ],
    [
      'a Spark field',
      'r.py',
      'S = StructType([\n    StructField("id", LongType(), False),\n    StructField("ship_code", StringType(), False),«\n    StructField("gift_note", LongType(), True),»\n])\n',
      int,
    ],
    [
      'a dataclass field',
      'r.py',
      '@dataclass\nclass P:\n    ship_code: Optional[str] = None«\n    gift_note: Optional[int] = None»\n\n    def f(self):\n        return self.ship_code\n',
      int,
    ],
    [
      'a Pydantic field',
      'r.py',
      'class P(BaseModel):\n    ship_code: str | None = Field(None, description="Its code", max_length=3)«\n    gift_note: str | None = Field(None, description="A note.")»\n',
    ],
    [
      'attributes and keys',
      'r.py',
      "def f(p, d):\n    p.ship_code = d.get('shipCode', None)«\n    p.gift_note = d.get('giftNote', None)»\n    return {\n        'ship_code': p.ship_code«,\n        'gift_note': p.gift_note»\n    }\n",
    ],
    [
      'a keyword argument',
      'r.py',
      'p = Parcel(id=row["id"], ship_code=row["ship_code"]«, gift_note=row["gift_note"]»)\n',
    ],
    [
      'a list of names',
      'r.py',
      'df = df[["id", "ship_code"«, "gift_note"»]]\nCOLUMNS = ("id", "ship_code"«, "gift_note"»)\n',
    ],
    [
      'selected columns',
      'r.py',
      'df.select(\n    col("id"),\n    col("a.ship_code").alias("ship_code"),«\n    col("a.gift_note").alias("gift_note"),»\n)\n',
    ],
    [
      'a Kotlin parameter, last and with a default',
      'P.kt',
      'data class P(\n    val shipCode: String?,\n    val id: Long«,\n    val giftNote: Long? = null»\n) {\n    val n: Int = 1\n}\n',
      int,
    ],
    [
      'a Scala parameter',
      'P.scala',
      'case class P(shipCode: Option[String] = None, id: Long = 0«, giftNote: Option[String] = None»)\n',
    ],
    [
      'a named argument',
      'P.kt',
      'fun f(p: Parcel) = Parcel(\n    id = p.id,\n    shipCode = p.shipCode,«\n    giftNote = p.giftNote,»\n)\n',
    ],
    [
      'a key with a prefix',
      'r.py',
      'row = {\n    "parcel_ship_code": p.ship_code,«\n    "parcel_gift_note": p.gift_note,»\n}\n',
    ],
    [
      'a conversion that the neighbours have',
      'r.py',
      'p.a = f(d.a)\np.b = f(d.b)\np.ship_code = f(d.ship_code)«\np.gift_note = f(d.gift_note)»\n',
      { field: { type: undefined } },
    ],
    [
      'a local variable with its use',
      'r.py',
      'def f(d):\n    ship_code = d["ship_code"]«\n    gift_note = d["gift_note"]»\n    return {"ship_code": ship_code«, "gift_note": gift_note»}\n',
    ],
    [
      'a Rust literal in a vector',
      'r.rs',
      'fn f() {\n    let rows = vec![Parcel {\n        ship_code: m.ship_code,«\n        gift_note: m.gift_note,»\n    }];\n}\n',
    ],
    ['a map of types', 'r.py', 'T = {"id": "int64", "ship_code": "string"«, "gift_note": "int64"»}\n', int],
    [
      'a typed read',
      'r.cpp',
      'void f() {\n  r.id = row.integer("id");\n  r.ship_code = row.text("ship_code");«\n  r.gift_note = row.integer("gift_note");»\n}\n',
      int,
    ],
    [
      'a read into a member',
      'r.cpp',
      'void f() {\n  j["ship_code"].get_to(p.ship_code);«\n  j["gift_note"].get_to(p.gift_note);»\n}\n',
    ],
    [
      'a setter',
      'r.cpp',
      'void f() {\n  out->set_ship_code(in.ship_code());«\n  out->set_gift_note(in.gift_note());»\n}\n',
    ],
    [
      'a member',
      'r.h',
      'struct P {\n  std::optional<std::string> ship_code;  // On the label.«\n  std::optional<int64_t> gift_note;  // A note.»\n};\n',
      int,
    ],
    [
      'an interface',
      'r.ts',
      'export interface P {\n  /** On the label. */\n  shipCode?: string;«\n  /** A note. */\n  giftNote?: number;»\n}\n',
      int,
    ],
    [
      'a type without semicolons',
      'r.ts',
      'type P = {\n  id: number\n  shipCode: string | null«\n  giftNote: string | null»\n}\n',
    ],
    [
      'an object literal',
      'r.ts',
      'const f = (p) => ({\n  id: p.id,\n  ship_code: p.shipCode ?? null,«\n  gift_note: p.giftNote ?? null,»\n});\n',
    ],
    ['shorthand', 'r.ts', 'const { id, shipCode«, giftNote» } = p;\nsend({ id, shipCode«, giftNote» });\n'],
    [
      'a schema builder',
      'r.ts',
      'const P = z.object({\n  n: z.number(),\n  shipCode: z.string().optional(),«\n  giftNote: z.number().optional(),»\n});\n',
      int,
    ],
    [
      'a fixture',
      'test/r.test.ts',
      "const p = {\n  shipCode: 'X1',«\n  giftNote: 'Enjoy',»\n};\nexpect(p.shipCode).toBe('X1');\n",
    ],
    [
      'a Go field',
      'r.go',
      'type P struct {\n\tID       int64  `json:"id"`\n\tShipCode string `json:"ship_code,omitempty" validate:"required"`«\n\tGiftID   int64  `json:"gift_id,omitempty"`»\n}\n',
      { field: { name: 'gift_id', type: 'int64' } },
    ],
    [
      'a Go literal',
      'r.go',
      'func f() Parcel {\n\treturn Parcel{\n\t\tShipCode: in.GetShipCode(),«\n\t\tGiftNote: in.GetGiftNote(),»\n\t}\n}\n',
    ],
    [
      'a Rust field',
      'r.rs',
      "struct P<'a> {\n    #[serde(default)]\n    tags: HashMap<String, &'a str>,\n    #[serde(default)]\n    pub ship_code: Option<String>,«\n    #[serde(default)]\n    pub gift_note: Option<i64>,»\n}\n",
      int,
    ],
    [
      'a Rust literal',
      'r.rs',
      'fn f() -> Parcel {\n    Parcel {\n        ship_code: m.ship_code.clone(),«\n        gift_note: m.gift_note.clone(),»\n    }\n}\n',
    ],
    [
      'a Java bean',
      'P.java',
      'class P {\n  @NotNull\n  @JsonProperty("ship_code")\n  private String shipCode;«\n  @JsonProperty("gift_note")\n  private Long giftNote;»\n\n  public String getShipCode() {\n    return shipCode;\n  }«\n\n  public Long getGiftNote() {\n    return giftNote;\n  }»\n\n  public void setShipCode(String shipCode) {\n    this.shipCode = shipCode;\n  }«\n\n  public void setGiftNote(Long giftNote) {\n    this.giftNote = giftNote;\n  }»\n}\n',
      int,
    ],
    [
      'a link of a builder',
      'P.java',
      'class M {\n  P f() {\n    return P.builder()\n        .id(in.getId())\n        .shipCode(in.getShipCode())«\n        .giftNote(in.getGiftNote())»\n        .build();\n  }\n}\n',
    ],
    [
      'a put',
      'P.java',
      'class M {\n  void f() {\n    row.put("ship_code", p.getShipCode());«\n    row.put("gift_note", p.getGiftNote());»\n  }\n}\n',
    ],
    [
      'a name constant',
      'P.java',
      'class M {\n  static final String SHIP_CODE = "ship_code";«\n  static final String GIFT_NOTE = "gift_note";»\n}\n',
      int,
    ],
    [
      'one word, in the style around it',
      'r.ts',
      'const r = {\n  parcelId: p.parcel_id,\n  label: p.label,«\n  giftNote: p.gift_note,»\n};\n',
      { like: 'label' },
    ],
    ['a typed local', 'r.ts', "let shipCode: string = '';«\nlet giftNote: number = 0;»\n", int],
    [
      'a BigQuery schema field',
      'r.py',
      'S = [SchemaField("ship_code", "STRING")«, SchemaField("gift_note", "INTEGER")»]\n',
      int,
    ],
  ])('copies %s', (_, path, marked, options) => expectDraft(path, marked, options));

  it.each([
    ['a parameter', 'r.py', 'def f(id, ship_code):\n    pass\n', /by position/],
    ['an argument', 'r.go', 'func f() {\n\trows.Scan(&p.ID, &p.ShipCode)\n}\n', /by position/],
    ['a tuple', 'r.py', 'rows = [(p.id, p.ship_code) for p in parcels]\n', /by position/],
    ['an array of values', 'r.ts', 'db.query(sql, [p.id, p.shipCode]);\n', /by position/],
    ['an index', 'r.java', 'class A { void f() { s.setString(3, p.getShipCode()); } }', /position|plain/],
    [
      'a list with a twin',
      'r.go',
      'var columns = []string{"A", "B", "ShipCode", "D"}\nvar kinds = []int{X, X, Y, X}\n',
      /by position/,
    ],
    ['a guarded copy', 'r.py', 'if "ship_code" in d:\n    p.ship_code = d["ship_code"]\n', /under a condition/],
    [
      'a local variable that nothing would read',
      'r.go',
      'func f() {\n\tshipCode := in.ShipCode\n\tlog(len(shipCode))\n}\n',
      /would read/,
    ],
    [
      'a conversion of something else',
      'r.py',
      'row = {"ship_code": int(datetime.now().timestamp() + n)}\n',
      /another name/,
    ],
    ['a column in a call of its own', 'r.py', 'fields.append(Field("ship_code", STRING))\n', /call of its own/],
    ['another value as text', 'r.ts', 'const r = { shipCode: id.toString() };\n', /another name/],
    ['logic', 'r.py', 'p.ship_code = d["ship_code"].upper()[:3]\n', /not a plain/],
    ['a constant', 'r.cpp', 'void f() { r["ship_code"] = "none"; }', /constant/],
    [
      'a reader that the file does not show',
      'r.cpp',
      'void f() { r.ship_code = row.text("ship_code"); }',
      /not known how/,
      int,
    ],
    [
      'a type that needs an import',
      'r.go',
      'type P struct {\n\tShipCode string\n}\n',
      /not known how/,
      { field: { type: 'timestamp' } },
    ],
    [
      'a member that is declared under a shorter name',
      'r.rs',
      'fn f() { let r = R { ship_code: ship.code, id: 1 }; }',
      /another name/,
      { field: { name: 'ship_note' } },
    ],
    ['a keyword', 'r.py', 'p.ship_code = None\n', /reserved/, { field: { name: 'class' } }],
    ['a header in a string', 'r.py', 'out.write("id,ship_code,weight\\n")\n', /inside a string/],
    ['a typed parameter', 'r.rs', 'fn f(id: u8, ship_code: String) {}', /by position/],
    ['a parameter with a default', 'r.py', 'def f(id, ship_code=None, n=1):\n    pass\n', /by position/],
    ['one of several results', 'r.go', 'func f() {\n\tshipCode, ok := m["ship_code"]\n}\n', /by position/],
    ['a table of other names', 'r.py', 'NAMES = {"PID": "id", "SCD": "ship_code"}\n', /goes into/],
    [
      'a reader made for the precedent',
      'r.py',
      'p.a = read_a(d.a)\np.b = read_b(d.b)\np.ship_code = read_ship_code(d.ship_code)\n',
      /particular/,
    ],
    ['a part of the precedent', 'r.py', 'p.ship_code = d.ship_code.region\n', /not a plain/],
    [
      'what it cannot read in a language with no row',
      'r.xml',
      '<a>\n  <field name="ship_code" type="string"/>\n</a>\n',
      /no parser/,
    ],
  ])('leaves open %s', (_, path, text, reason, options) => expectLeft('open', path, text, reason, options));

  it.each([
    ['a condition', 'r.py', 'if p.ship_code:\n    send(p)\n'],
    ['a sort key', 'r.py', 'df.sort_values(by=["ship_code"])\nt = Table(primary_key=["id", "ship_code"])\n'],
    ['an assertion', 'test_r.py', 'assert row["ship_code"] == "X"\n'],
  ])('skips %s', (_, path, text) => expectLeft('skipped', path, text, /only|key/));

  it('realigns the neighbours as gofmt would', async () => {
    const before =
      'type P struct {\n\tID       int64  `json:"id"`\n\tShipCode string `json:"ship_code"`\n\n\tA int\n}\n';
    const { texts } = await drafted({ 'p.go': before }, { field: { name: 'gift_wrapping', type: 'double' } });
    expect(texts['p.go']).toBe(
      'type P struct {\n\tID           int64   `json:"id"`\n\tShipCode     string  `json:"ship_code"`\n\tGiftWrapping float64 `json:"gift_wrapping"`\n\n\tA int\n}\n',
    );
  });
});

it('leaves a value open that comes through a variable with a longer name', () =>
  expectLeft(
    'open',
    'r.go',
    'func f() R {\n\treturn R{\n\t\tID: id,\n\t\tShipCode: outputShipCode,\n\t}\n}\n',
    /outputShipCode is particular/,
  ));

it('leaves a value open whose variable is a parameter', async () => {
  const text = 'def send(id, ship_code):\n    return {\n        "id": id,\n        "ship_code": ship_code,\n    }\n';
  const sites = [{ repo: 'r', path: 'r.py', line: 4, rank: 'edit', reason: 'names it', name: 'ship_code' }];
  await expectLeft('open', 'r.py', text, /nothing declares gift_note/, { only: [], sites });
});
