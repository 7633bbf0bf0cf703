type Frozen<Value> = Value extends readonly (infer Item)[]
  ? readonly Item[]
  : Value extends object
    ? Readonly<Value>
    : Value;

/** A part of a run's state as others see it. Only the file that defines a part changes it, and the compiler holds that. */
export type Owned<Part> = { readonly [Key in keyof Part]: Frozen<Part[Key]> };
