/** Converts between Terraform's values and typed models, whose keys are in camel case and which have no nulls. */
import { decode, encode, ExtData } from '@msgpack/msgpack';
import { type Field, type FieldTypes, object } from '../../contract/fields';
import { join, mapElements, readModel } from '../../contract/read-model';
import { snakeCase } from '../../formats/snake-case';

export interface WireValue {
  readonly msgpack: Uint8Array;
}

const UNKNOWN = new ExtData(0, Uint8Array.of(0));

/** The paths, such as `labels.team`, that are "known after apply". A model has `undefined` there. */
export class Unknowns {
  // An unknown value may carry refinements, such as "not null", which Terraform expects to get back.
  constructor(private readonly byPath = new Map<string, ExtData>()) {}

  public get paths(): string[] {
    return [...this.byPath.keys()];
  }

  /** Whether anything at or inside the path is unknown. */
  public has(path: string): boolean {
    return this.paths.some((each) => `${each}.`.startsWith(`${path}.`));
  }

  public at(path: string): ExtData | undefined {
    return this.byPath.get(path);
  }

  public without(path: string): Unknowns {
    return new Unknowns(new Map([...this.byPath].filter(([each]) => each !== path)));
  }

  public with(paths: readonly string[]): Unknowns {
    return new Unknowns(new Map([...paths.map((path) => [path, UNKNOWN] as const), ...this.byPath]));
  }
}

export interface Decoded<M> {
  /** Undefined for a resource that does not exist. */
  readonly values?: M;
  readonly unknowns: Unknowns;
}

export function fromWire<M>({ msgpack }: WireValue, fields: FieldTypes): Decoded<M> {
  // The decoder's own strings lose a leading byte order mark.
  return fromTerraform(decode(msgpack, { rawStrings: true }), fields);
}

/** Reads values under Terraform's names, as stored state has them. */
export function fromTerraform<M>(given: unknown, fields: FieldTypes): Decoded<M> {
  const unknowns = new Map<string, ExtData>();
  const values = readModel(given, fields, (value, path) => {
    if (value instanceof ExtData) return void unknowns.set(path, value);
    return value instanceof Uint8Array ? Buffer.from(value).toString() : value;
  });
  return { values: values as M | undefined, unknowns: new Unknowns(unknowns) };
}

/** Terraform wants every attribute of the schema and no other, with null for what is unset. */
export function toWire(values: object | undefined, fields: FieldTypes, unknowns = new Unknowns()): WireValue {
  const write = (value: unknown, field: Field, path: string): unknown => {
    const unknown = unknowns.at(path);
    if (unknown || value === undefined) return unknown ?? null;
    if (!field.fields) return mapElements(value, field, path, write);
    const written: Record<string, unknown> = {};
    for (const key in field.fields)
      written[snakeCase(key)] = write(
        (value as Record<string, unknown>)[key],
        field.fields[key],
        join(path, key),
      );
    return written;
  };
  return { msgpack: encode(write(values, object(fields), '')) };
}
